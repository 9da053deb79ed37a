// The table and the list of moves, as the viewer and the play page both draw them.

const POINTS = document.body.dataset.points;
const SHEDDING = document.body.dataset.loss === "shed";

const lastBid = (moves) => moves.findLast((move) => move.bid);
const drawQuoted = (selector, text) => Object.assign(make(selector, text), { dir: "auto" });

function drawSaid(move) {
  if (move.bid) return drawBid(move.bid);
  if (move.face) return make("span.said", "shows ", drawDie(move.face));
  if (move.kind) return make("span.call.fault", "Fault", make("span", `: ${move.kind}`));
  return make("span.call", move.type === "liar" ? "Liar!" : "Calza!");
}

/** One seat. `scene` has the `round`, its `dice` and `moves` so far, its `end`, whose `turn` it is and who is `thinking`. */
function drawSeat(name, seat, scene) {
  const { round, dice, moves, end } = scene;
  const [cup, shown] = [dice.cups[seat], dice.shown?.[seat] ?? []];
  const face = end?.highest && lastBid(moves).bid[1];
  const mark = (die) => face && (die === face || round.wild?.includes(die) ? "counts" : "idle");
  const change = end?.change[seat] ?? 0;
  const said = moves.findLast((move) => move.seat === seat && !move.face);
  const out = cup.length + shown.length === 0;
  const points = POINTS && round.points[seat] + change;
  const aside = SHEDDING && !said?.kind ? " aside" : "";
  const asked = scene.turn === seat || scene.thinking === seat;
  const card = make(
    "div.seat",
    make(
      "div.who",
      drawName(name),
      POINTS && !out && make("span.points", `${points} of ${POINTS} ${POINTS === "1" ? "point" : "points"}`),
      change !== 0 && make("span.change", `${change > 0 ? "+" : "−"}${Math.abs(change)}${aside}`),
      asked && make("span.turn", scene.thinking === seat ? "thinking…" : "to play"),
    ),
    make(
      "div.cup",
      cup.map((die) => drawDie(die, mark(die))),
      shown.length > 0 && make("span.shown", shown.map((die) => drawDie(die, mark(die))), make("small", "shown")),
      out && make("span", round.finished?.includes(seat) ? "Finished" : "Out"),
    ),
    make("div.speech", said && drawSaid(said)),
  );
  card.classList.toggle("active", scene.turn === seat);
  card.classList.toggle("out", out);
  card.classList.toggle("rolled", moves.length === 0);
  card.dataset.seat = seat;
  return card;
}

/** The last thing that was said aloud in these moves. */
function drawTalk(players, moves) {
  const spoken = moves.findLast((move) => move.talk);
  return spoken && make("p.aloud", drawName(players[spoken.seat]), ": ", drawQuoted("q", spoken.talk));
}

function drawEnding(end) {
  return make(
    "div.ending",
    make("p", end.count),
    make("p.losses", make("b", end.losses.join(" "))),
    end.highest && make("p.highest", "Highest true bid ", drawBid(end.highest)),
  );
}

function drawRoundTitle(index, round, moves = []) {
  const plain = moves.some((move) => move.ends_wild);
  return [`Round ${index + 1}`, round.palifico && make("span.tag", "Palifico"), plain && make("span.tag", "1s not wild")];
}

/** A line of the history. Each of the things known of it is drawn only if given. */
function drawMove(name, move, { chance, truth, note, review }) {
  return make(
    review ? "li.move.costly" : "li.move",
    drawName(name),
    drawSaid(move),
    chance && drawChance(chance),
    typeof truth === "boolean" && drawTruth(truth),
    move.type === "calza" && move.turn !== undefined && make("small.remark", "Out of turn."),
    move.ends_wild && make("small.remark", "1s are not wild for the rest of the round."),
    move.talk && drawQuoted("q.talk", move.talk),
    note && drawQuoted("q", note),
    review && make("small.remark.review", `Costly: ${review.kind}. Better was ${review.better}, by about ${review.cost.toFixed(1)} points.`),
  );
}
