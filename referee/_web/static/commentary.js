// What the viewer adds to a game: its costly moves, and what language models thought.

const isKnownTo = (seat, speaker) => seat === null || seat === speaker;

/** The costly moves that `seat` may know of, costliest first. `r` and `made` are where each is. */
function mistakesOf(game, seat) {
  const moves = game.rounds.flatMap((round, r) => round.moves.map((move, m) => ({ move, r, made: m + 1 })));
  const known = moves.filter(({ move }) => move.review && isKnownTo(seat, move.seat));
  return known.sort((a, b) => b.move.review.cost - a.move.review.cost);
}

function drawMistakes(game, seat) {
  const mistakes = mistakesOf(game, seat);
  const row = ({ move, r, made }) => {
    const { cost, kind, better } = move.review;
    const what = make("span", `Round ${r + 1}: `, drawName(game.players[move.seat]), ` ${kind}. Better: ${better}`);
    const link = make("a", make("b", `−${cost.toFixed(1)}`), what);
    return make("li", Object.assign(link, { href: linkTo(game, r, made, seat) }));
  };
  fill($("mistakes"), mistakes.map(row), mistakes.length === 0 && make("li.quiet", "None cost 5 points or more."));
  $("reviewed").hidden = !game.reviewed;
  [...$("rounds").children].forEach((chip, place) => {
    const costly = chip.classList.toggle("costly", mistakes.some(({ r }) => r === place));
    chip.setAttribute("aria-label", `Round ${place + 1}${costly ? ", with a costly move" : ""}`);
  });
}

/** The reasoning behind these moves and the calzas declined after them, the latest first. */
function drawReasoning(game, moves, seat) {
  const entry = (speaker, did, text) =>
    text && isKnownTo(seat, speaker) && make("li", make("h3", drawName(game.players[speaker]), did), drawQuoted("blockquote", text));
  const entries = moves.flatMap((move) => [
    entry(move.seat, drawSaid(move), move.reasoning),
    ...(move.passes ?? []).map((pass) => entry(pass.seat, "declines calza", pass.reasoning)),
  ]);
  fill($("reasoning"), entries.reverse()).hidden = !entries.some(Boolean);
}
