// A finished game on the table, at any of its moves. The viewer steps through one, and playGame plays one.

const MOVE_MS = 1000;
const REVEAL_MS = 2800;

/** A game as `game_json` wrote it, with its plain bids made into moves again. */
function unpackGame(game) {
  const unpacked = ([seat, quantity, face, truth, ...chances]) => ({ seat, bid: [quantity, face], true: truth, chances });
  const rounds = game.rounds.map((round) => ({ ...round, moves: round.moves.map((move) => (Array.isArray(move) ? unpacked(move) : move)) }));
  return { ...game, rounds };
}

/** Every position of a game: a round, and how many of its moves have been made. */
const stepsOf = (game) => game.rounds.flatMap((round, r) => [[r, 0], ...round.moves.map((_, m) => [r, m + 1])]);

/** Whether a bid is true once these moves are made. */
function truthOf(move, moves) {
  return move.true_if_wild ? !moves.some((made) => made.ends_wild) : move.true;
}

/** The table at a position, as `seat` saw it. With a `seat` of null, all cups are open. */
function sceneAt(game, [r, made], seat = null) {
  const round = game.rounds[r];
  const moves = round.moves.slice(0, made);
  const end = made === round.moves.length ? round.end : null;
  const open = seat === null || Boolean(end?.highest);
  const dice = end?.dice ?? moves.findLast((move) => move.dice)?.dice ?? round.dice;
  const cups = dice.cups.map((cup, s) => (open || s === seat ? cup : cup.map(() => HIDDEN)));
  const coming = round.moves[made];
  const over = Boolean(end) && r === game.rounds.length - 1;
  return { r, round, dice: { ...dice, cups }, moves, end, turn: coming?.turn ?? coming?.seat, seat, open, over };
}

/** Draw a scene in an element that the `felt` macro made. */
function drawScene(felt, game, scene) {
  const { r, round, moves, end, seat, over } = scene;
  const standing = lastBid(moves);
  const odds = moves.at(-1)?.now ?? standing;
  const judge = seat ?? standing?.seat;
  const truth = seat === null && typeof odds?.true === "boolean" && drawTruth(truthOf(odds, moves));
  fill(felt.querySelector(".seats"), game.players.map((name, s) => drawSeat(name, s, scene)));
  fill(
    felt.querySelector(".centre"),
    make("p.eyebrow", drawRoundTitle(r, round, moves), standing && [" · ", drawName(game.players[standing.seat]), " bids"]),
    standing ? make("p.standing", drawBid(standing.bid)) : make("p.standing.none", `${round.dice.cups.flat().length} dice rolled`),
    end && drawEnding(end),
    !end && standing && make("p", make("b", odds.chances[judge]), " likely, as ", drawName(game.players[judge]), " sees it ", truth),
    drawTalk(game.players, moves),
    over && make("p.finish", game.finish),
  );
}

/** Play a game from `game_json` to its end. A `speed` of 2 takes half as long, and `signal` stops it. */
async function playGame(felt, packed, { speed = 1, signal } = {}) {
  const game = unpackGame(packed);
  for (const step of stepsOf(game)) {
    if (signal?.aborted) return;
    const scene = sceneAt(game, step);
    drawScene(felt, game, scene);
    await new Promise((resume) => setTimeout(resume, (scene.end ? REVEAL_MS : MOVE_MS) / speed));
  }
}
