// The play page. It draws each position that the referee sends, and sends back one answer.

const BOT_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 650;
const ALL_BOTS_MS = 3000;
const POLL_MS = 2000;
const SILENCE_MS = 3000; // the referee answers at once, even while a bot thinks
const UNFINISHED = "referee_unfinished";

let position = null;
const unsent = [];
let wake = () => {};

const diceIn = ({ cups, shown = [] }) => cups.flat().length + shown.flat().length;

/** The table as the person saw it after these of the round's moves: rivals' cups are down. */
function diceAfter(moves, { cups, shown = [] }) {
  const showings = cups.map((_, seat) => moves.filter((move) => move.face && move.seat === seat).map((move) => move.face));
  const hidden = (cup, seat) => Array(cup.length + (shown[seat]?.length ?? 0) - showings[seat].length).fill(HIDDEN);
  return { cups: cups.map((cup, seat) => (seat ? hidden(cup, seat) : cup)), shown: showings };
}

/** The table after `made` of the last round's moves. */
function drawTable({ players, rounds, words, finish, likely, on_turn, thinking }, made) {
  const round = rounds.at(-1);
  const moves = round.moves.slice(0, made);
  const coming = round.moves[made];
  const end = coming ? null : round.end;
  const dice = coming ? diceAfter(moves, round.dice) : round.dice;
  const turn = coming ? (coming.turn ?? coming.seat) : on_turn;
  const scene = { round, dice, moves, end, turn, thinking: coming ? turn : thinking };
  const [own, ...rivals] = players.map((name, seat) => drawSeat(name, seat, scene));
  fill($("own"), own);
  fill($("rivals"), rivals);
  const standing = lastBid(moves);
  if (standing?.seat) scrollToSeat(rivals[standing.seat - 1]);
  const bidder = standing && [" · ", drawName(players[standing.seat]), standing.seat ? " bids" : " bid"];
  const opening = !coming && words.includes("bid") ? "You open" : "New round";
  const chance = coming ? moves.at(-1)?.chances?.[0] : likely;
  const given = !coming && words.includes("show") ? "once you show and reroll" : "given the dice you see";
  fill(
    $("centre"),
    make("p.eyebrow", drawRoundTitle(rounds.length - 1, round, moves), ` · ${diceIn(dice)} dice`, bidder),
    standing ? make("p.standing", drawBid(standing.bid)) : make("p.standing.none", opening),
    end && drawEnding(end),
    !end && chance && make("p.odds", drawChance(chance), ` likely, ${given}`),
    drawTalk(players, moves),
  );
  fill($("result"), !coming && finish && make("p.finish", finish.text));
  fill($("waiting"), scene.thinking > 0 && [drawName(players[scene.thinking]), " is thinking…"]);
  drawHistory(players, [...rounds.slice(0, -1), { ...round, dice, moves, end }]);
}

/** Where the rivals do not all fit, scroll their box, and never the page, to this one. */
function scrollToSeat(card) {
  const [seat, box] = [card, $("rivals")].map((element) => element.getBoundingClientRect());
  $("rivals").scrollTop += Math.max(0, seat.bottom - box.bottom) + Math.min(0, seat.top - box.top);
}

function drawHistory(players, rounds) {
  const drawCups = ({ cups, shown }) =>
    players.map((name, seat) => {
      const dice = [...cups[seat], ...(shown?.[seat] ?? [])].map((die) => drawDie(die));
      return dice.length > 0 && make("p.turned-up", drawName(name), make("span", dice));
    });
  const drawRound = (round, index) => {
    const known = (move) => ({ chance: move.chances?.[0], truth: round.end && move.true });
    const ending = round.end && drawEnding(round.end);
    if (round.end?.highest) ending.prepend(make("div", drawCups(round.dice)));
    return make(
      "section",
      make("h3", drawRoundTitle(index, round), make("small", "chances from your seat, when bid")),
      make("ol", round.moves.map((move) => drawMove(players[move.seat], move, known(move)))),
      round.moves.length === 0 && make("p.quiet", "No bids yet."),
      ending,
    );
  };
  fill($("history"), rounds.map(drawRound).reverse());
}

/** Let the moves that are new be seen one at a time, with the cups still down. */
async function playOut(last, next) {
  const round = next.rounds.at(-1);
  const sameRound = last?.game === next.game && last.rounds.length === next.rounds.length;
  const seated = round.dice.cups[0].length + (round.dice.shown?.[0].length ?? 0) > 0;
  if (!last || !seated) return;
  const seen = sameRound ? last.rounds.at(-1).moves.length : 0;
  const pause = Math.min(BOT_MS, ALL_BOTS_MS / (round.moves.length - seen));
  const waitedFor = sameRound && last.thinking !== null ? 1 : 0;
  for (let made = seen + waitedFor; made < round.moves.length; made++) {
    if (round.moves[made].seat === 0) continue;
    drawTable(next, made);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function present(next) {
  $("controls").ariaBusy = true;
  await playOut(position, next);
  position = next;
  drawTable(next, next.rounds.at(-1).moves.length);
  if (next.words.length > 0) drawControls();
}

function send(route, body) {
  unsent.push({ route, body });
  wake();
}

/** The position now, after anything that waits to be sent; null if the referee has gone. */
async function exchange() {
  const { route = "position", body } = unsent.shift() ?? {};
  // A referee that is suspended neither answers nor refuses.
  const silence = setTimeout(() => ($("trouble").hidden = false), SILENCE_MS);
  let taken = false;
  try {
    const response = await fetch(route, body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    taken = response.ok;
    if (route === "answer") $("refused").hidden = taken;
    return await response.json();
  } catch {
    return null;
  } finally {
    clearTimeout(silence);
    if (!taken) restoreLine(body?.note);
  }
}

/** Say so if this tab was in the middle of a game with another referee, and note whether it is now. */
function noteProgress({ server_id, decided }) {
  if (![null, server_id].includes(sessionStorage.getItem(UNFINISHED))) $("restarted").hidden = false;
  if (decided) sessionStorage.removeItem(UNFINISHED);
  else sessionStorage.setItem(UNFINISHED, server_id);
}

/** One request at a time, so that positions arrive in order. */
async function follow() {
  for (;;) {
    const next = await exchange();
    $("trouble").hidden = next !== null;
    if (next && next.server_id !== $("controls").dataset.serverId) return location.reload();
    if (next) noteProgress(next);
    if (next && next.turn !== position?.turn) await present(next);
    if (next) drawRecord(next.record);
    if (unsent.length > 0) continue;
    const asked = position?.words.length > 0;
    if (asked && isBusy()) enableControls();
    if (asked || !next) await new Promise((resume) => setTimeout((wake = resume), POLL_MS));
  }
}

follow();
