// The buttons and keys with which the person answers.

const DOUBLE_PRESS_MS = 600;

// A second Enter must not answer a question that has only just appeared.
const enter = { answered: false, heededFrom: 0 };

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
  if (finish) countGame(position.turn, finish.won);
}

function enableControls() {
  $("controls").ariaBusy = false;
  enter.heededFrom = enter.answered ? performance.now() + DOUBLE_PRESS_MS : 0;
  focusControls();
}

/** Never a call: a stray Enter must not cost a die. */
function usualButton() {
  return $("controls").querySelector(`.primary:enabled:not([hidden]), #showable [value="${position?.best_show}"]`);
}

function focusControls() {
  if ($("say")?.matches(":focus:not([hidden], :placeholder-shown)")) return; // or an L being typed would call liar
  (usualButton() ?? $("controls")).focus({ preventScroll: true });
}

function answer(type, face, byEnter = false) {
  if (!offered(type)) return;
  const [quantity, bidFace] = type === "bid" ? builder.chosen : [];
  enter.answered = byEnter;
  markRulesRead();
  send({ turn: position.turn, type, quantity, face: face ?? bidFace, note: $("say")?.value.toWellFormed() });
}

/** The second click of a double click would land on whatever has taken the button's place. */
function onClick(type, face) {
  return (event) => event.detail < 2 && answer(type, face, event.detail === 0);
}

function onEnter(event) {
  if (event.repeat || performance.now() < enter.heededFrom) return event.preventDefault();
  const chosenChip = event.target.matches("#builder [aria-pressed=true]");
  if (!chosenChip && event.target.matches("button, a, summary")) return;
  event.preventDefault();
  usualButton()?.click();
}

for (const button of document.querySelectorAll(".actions button")) button.onclick = onClick(button.id);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(".scroller")) return;
  const key = event.key.toLowerCase();
  if (event.target === $("say") && (key !== "enter" || event.isComposing)) return;
  const chips = { arrowup: ["quantities", 1], arrowdown: ["quantities", -1], arrowright: ["faces", 1], arrowleft: ["faces", -1] }[key];
  if (chips && offered("bid")) {
    event.preventDefault();
    nudge(...chips);
    $("bid").focus({ preventScroll: true });
  } else if (key === "enter") onEnter(event);
  else if (key === "l") answer("liar");
  else if (key === "c") answer("calza");
  else if (key === "t" && $("say")?.hidden === false) {
    event.preventDefault();
    $("say").focus();
  }
});
