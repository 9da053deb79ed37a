// The play page. It draws the position that the referee sends, and sends back one answer.

const BOT_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 650;
const ALL_BOTS_MS = 3000;

let position = null;

const isBusy = () => $("controls").ariaBusy === "true";
const offered = (word) => !isBusy() && position.words.includes(word);
const diceIn = ({ cups, shown = [] }) => cups.flat().length + shown.flat().length;

/** The table after `made` of the last round's moves, with these dice on it. */
function drawTable({ players, rounds, words, finish }, made, dice) {
  const round = rounds.at(-1);
  const moves = round.moves.slice(0, made);
  const caughtUp = made === round.moves.length;
  const end = caughtUp ? round.end : null;
  const turn = end ? null : (round.moves[made]?.seat ?? 0);
  const [own, ...rivals] = players.map((name, seat) => drawSeat(name, seat, { round, dice, moves, end, turn }));
  fill($("own"), own);
  fill($("rivals"), rivals);
  const standing = lastBid(moves);
  const bidder = standing && [" · ", make("bdi", players[standing.seat]), standing.seat ? " bids" : " bid"];
  const opening = caughtUp && words.includes("bid") ? "You open" : "New round";
  fill(
    $("centre"),
    make("p.eyebrow", drawRoundTitle(rounds.length - 1, round), ` · ${diceIn(dice)} dice`, bidder),
    standing ? make("p.standing", drawBid(standing.bid)) : make("p.standing.none", opening),
    end && drawEnding(end),
    !end && standing && make("p.odds", drawChance(standing.chances[0]), " likely, given the dice you see"),
    caughtUp && finish && make("p.finish", finish.text),
  );
  drawHistory(players, [...rounds.slice(0, -1), { ...round, dice, moves, end }]);
}

function drawHistory(players, rounds) {
  const drawCups = ({ cups, shown }) =>
    players.map((name, seat) => {
      const dice = [...cups[seat], ...(shown?.[seat] ?? [])].map((die) => drawDie(die));
      return dice.length > 0 && make("p.turned-up", make("bdi", name), make("span", dice));
    });
  const drawRound = (round, index) => {
    const known = (move) => ({ chance: move.chances?.[0], truth: round.end && move.true });
    const ending = round.end && drawEnding(round.end);
    if (round.end?.highest) ending.prepend(make("div", drawCups(round.dice)));
    return make(
      "section",
      make("h3", drawRoundTitle(index, round), make("small", "chances from your seat")),
      make("ol", round.moves.map((move) => drawMove(players[move.seat], move, known(move)))),
      round.moves.length === 0 && make("p.quiet", "No bids yet."),
      ending,
    );
  };
  fill($("history"), rounds.map(drawRound).reverse());
}

function drawControls() {
  const { words, rounds, finish } = position;
  const { dice } = rounds.at(-1);
  for (const control of document.querySelectorAll("[data-word]")) {
    control.hidden = !words.includes(control.dataset.word);
  }
  offerBids(position.bids, diceIn(dice));
  fill($("liar"), make("span", "Liar!"), make("small", "the bid is false"));
  fill($("calza"), make("span", "Calza!"), make("small", `${position.exact} exact`));
  fill($("ones"), `${position.ones_rule.replace(/^./, (first) => first.toUpperCase())}.`);
  const showing = (face) => Object.assign(make("button", drawDie(face)), { onclick: onClick("show", face) });
  fill($("showable"), dice.cups[0].map(showing));
  $("review").href = `games/${position.game}`;
  if (finish) countGame(position.turn, finish.won);
}

/** Let the moves that are new be seen one at a time, with the cups still down. */
async function playOut(last, next) {
  const round = next.rounds.at(-1);
  const sameRound = last?.game === next.game && last.rounds.length === next.rounds.length;
  if (!last || (!sameRound && round.end)) return;
  const dice = sameRound ? last.rounds.at(-1).dice : round.dice;
  const seen = sameRound ? last.rounds.at(-1).moves.length : 0;
  const pause = Math.min(BOT_MS, ALL_BOTS_MS / (round.moves.length - seen));
  for (let made = seen; made < round.moves.length; made++) {
    if (round.moves[made].seat === 0) continue;
    drawTable(next, made, dice);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function exchange(route, options) {
  $("controls").ariaBusy = true;
  let next;
  try {
    next = await (await fetch(route, options)).json();
  } catch {
    $("trouble").hidden = false;
    $("controls").ariaBusy = position === null;
    return;
  }
  $("trouble").hidden = true;
  await playOut(position, next);
  position = next;
  const round = next.rounds.at(-1);
  drawTable(next, round.moves.length, round.dice);
  drawControls();
  $("controls").ariaBusy = false;
  // Never a call: a second Enter must not cost a die.
  const usual = $("controls").querySelector(".primary:enabled:not([hidden]), :not([hidden]) > * > #showable button");
  (usual ?? $("controls")).focus({ preventScroll: true });
}

function answer(type, face) {
  if (!offered(type)) return;
  const [quantity, bidFace] = type === "bid" ? builder.chosen : [];
  const body = JSON.stringify({ turn: position.turn, type, quantity, face: face ?? bidFace });
  exchange("answer", { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

/** The second click of a double click would land on whatever has taken the button's place. */
function onClick(type, face) {
  return (event) => event.detail < 2 && answer(type, face);
}

for (const word of ["bid", "liar", "calza", "pass", "next", "again"]) $(word).onclick = onClick(word);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === $("history")) return;
  const key = event.key.toLowerCase();
  const chips = { arrowup: ["quantities", 1], arrowdown: ["quantities", -1], arrowright: ["faces", 1], arrowleft: ["faces", -1] }[key];
  if (chips && offered("bid")) {
    event.preventDefault();
    nudge(...chips);
    $("bid").focus({ preventScroll: true });
  } else if (event.repeat && key === "enter") event.preventDefault();
  else if (key === "l") answer("liar");
  else if (key === "c") answer("calza");
});

exchange("position");
