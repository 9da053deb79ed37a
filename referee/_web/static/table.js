// The table and the list of moves, as the viewer and the play page both draw them.

const POINTS = document.body.dataset.points;

const lastBid = (moves) => moves.findLast((move) => move.bid);

function drawSaid(move) {
  if (move.bid) return drawBid(move.bid);
  if (move.face) return make("span.said", "shows ", drawDie(move.face));
  if (move.kind) return make("span.call.fault", `Fault: ${move.kind}`);
  return make("span.call", move.type === "liar" ? "Liar!" : "Calza!");
}

/** One seat. `scene` has the `round`, its `dice` and `moves` so far, its `end` and whose `turn`. */
function drawSeat(name, seat, scene) {
  const { round, dice, moves, end } = scene;
  const [cup, shown] = [dice.cups[seat], dice.shown?.[seat] ?? []];
  const face = end?.highest && lastBid(moves).bid[1];
  const mark = (die) => face && (die === face || round.wild?.includes(die) ? "counts" : "idle");
  const change = end?.change[seat] ?? 0;
  const said = moves.findLast((move) => move.seat === seat && !move.face);
  const out = cup.length + shown.length === 0;
  const points = POINTS && round.points[seat] + change;
  const card = make(
    "div.seat",
    make(
      "div.who",
      make("bdi", name),
      POINTS && !out && make("span.points", `${points} of ${POINTS} ${POINTS === "1" ? "point" : "points"}`),
      change !== 0 && make("span.change", `${change > 0 ? "+" : "−"}${Math.abs(change)}`),
      scene.turn === seat && make("span.turn", "to play"),
    ),
    make(
      "div.cup",
      cup.map((die) => drawDie(die, mark(die))),
      shown.length > 0 && make("span.shown", shown.map((die) => drawDie(die, mark(die))), make("small", "shown")),
      out && make("span", "Out"),
    ),
    make("div.speech", said && drawSaid(said)),
  );
  card.classList.toggle("active", scene.turn === seat);
  card.classList.toggle("out", out);
  card.classList.toggle("rolled", moves.length === 0);
  card.dataset.seat = seat;
  return card;
}

function drawEnding(end) {
  return make(
    "div.ending",
    make("p", end.count),
    make("p", make("b", end.losses.join(" "))),
    end.highest && make("p.highest", "Highest true bid ", drawBid(end.highest)),
  );
}

function drawRoundTitle(index, round) {
  return [`Round ${index + 1}`, round.palifico && make("span.tag", "Palifico")];
}

/** A line of the history. `chance`, `truth` and `note` are each drawn only if given. */
function drawMove(name, move, { chance, truth, note }) {
  return make(
    "li.move",
    make("bdi", name),
    drawSaid(move),
    chance && drawChance(chance),
    typeof truth === "boolean" && drawTruth(truth),
    note && make("q", note),
  );
}
