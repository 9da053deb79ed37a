// The buttons and keys with which the person answers.

const DOUBLE_PRESS_MS = 600;
// Enter and Space both press a button, so they count as one key.
const ANSWERING_KEYS = { enter: "confirm", " ": "confirm", l: "l", c: "c" };

// A key that answered the last question, or was pressed while the table waited, must not answer
// one that has only just appeared. `pressed` collects such keys, and `held` are ignored `until` then.
const guard = { pressed: new Set(), held: new Set(), until: 0 };

const isBusy = () => $("controls").ariaBusy === "true";
const offered = (word) => !isBusy() && position.words.includes(word);

function drawControls() {
  const { words, rounds, finish } = position;
  const offer = words.includes("pass");
  const panel = offer ? "pass" : words[0];
  for (const control of document.querySelectorAll("[data-panel]")) {
    control.hidden = !control.dataset.panel.split(" ").includes(panel);
  }
  offerBids(position.bids, diceIn(rounds.at(-1).dice));
  // A call that is not allowed keeps its place, so that no button moves under the pointer.
  for (const [call, label, chance] of [["liar", "Liar!", `${position.false} likely right`], ["calza", "Calza!", `${position.exact} exact`]]) {
    if (!$(call)) continue;
    $(call).disabled = !words.includes(call);
    fill($(call), make("span", label), words.includes(call) && make("small", chance));
  }
  fill($("ones"), `${position.ones_rule.replace(/^./, (first) => first.toUpperCase())}.`);
  const showing = ([face, chance]) => Object.assign(make("button", drawDie(face), make("small", chance)), { value: face, onclick: onClick("show", face) });
  fill($("showable"), position.shows.map(showing));
  fill($("losses"), rounds.at(-1).end?.losses.join(" "));
  $("review").href = `games/${position.game}`;
  fill($("faults"), (finish?.faults ?? []).map((fault) => make("li", fault)));
  fill($("next"), position.decided ? "See how it ends" : "Next round");
}

function guardKeys(keys) {
  Object.assign(guard, { held: new Set(keys), until: performance.now() + DOUBLE_PRESS_MS, pressed: new Set() });
}

function enableControls() {
  $("controls").ariaBusy = false;
  guardKeys(guard.pressed);
  focusControls();
}

/** Never a call: a stray Enter must not cost a die. */
function usualButton() {
  return $("controls").querySelector(`.primary:enabled:not([hidden]), #showable [value="${position?.best_show}"]`);
}

function focusControls() {
  if (!$("forgetting").open) offerFocus(usualButton() ?? $("controls"));
}

/** `key` is the one of ANSWERING_KEYS that gives the answer, if a key does. */
function answer(type, face, key) {
  if (!offered(type) || (guard.held.has(key) && performance.now() < guard.until)) return;
  const [quantity, bidFace] = type === "bid" ? builder.chosen : [];
  if (key) guard.pressed.add(key);
  markRulesRead();
  $("restarted").hidden = true;
  $("controls").ariaBusy = true;
  send("answer", { turn: position.turn, type, quantity, face: face ?? bidFace, note: takeLine(type) });
}

/** The second click of a double click would land on whatever has taken the button's place. */
function onClick(type, face) {
  return (event) => event.detail < 2 && answer(type, face, event.detail === 0 ? "confirm" : undefined);
}

function pressUsual(event) {
  event.preventDefault();
  if (!event.repeat) usualButton()?.click();
}

function onEnter(event) {
  const chosenChip = event.target.matches("#builder [aria-pressed=true]");
  if (event.repeat || chosenChip || !event.target.matches("button, a, summary")) pressUsual(event);
}

for (const button of document.querySelectorAll(".actions button")) button.onclick = onClick(button.id);

onShortcut((key, event) => {
  if ($("forgetting").open || event.target.matches(".scroller")) return;
  if (isBusy() && ANSWERING_KEYS[key]) guard.pressed.add(ANSWERING_KEYS[key]);
  const chips = { arrowup: ["quantities", 1], arrowdown: ["quantities", -1], arrowright: ["faces", 1], arrowleft: ["faces", -1] }[key];
  if (chips && offered("bid")) {
    event.preventDefault();
    nudge(...chips);
    offerFocus($("bid"));
  } else if (key === "enter") onEnter(event);
  else if (key === "l" && !event.repeat) answer("liar", undefined, key);
  else if (key === "c" && !event.repeat) answer("calza", undefined, key);
  else if (key === "t" && $("say")) {
    event.preventDefault();
    offerFocus($("say"));
  }
});
