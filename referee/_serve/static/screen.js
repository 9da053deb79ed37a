// The screen for the room. Nobody touches it: it pages through the standings and plays games by itself.

const LINES = 12;
const LEADERS = 6; // who stay in view while the rest take turns
const PAGE_SECONDS = 8;
const NEWS_SECONDS = 20; // for which a move or a new version stands out
const RACE_SECONDS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 9;

const room = { state: null, rows: new Map(), final: null, racing: false, watched: new Set(), game: new AbortController() };

function drawJoining({ join, code, teams, games }) {
  // A browser on another machine is not told the code, unless the organiser's address for it holds it.
  const known = code ?? location.hash.match(/^#([A-Z\d]{6})$/)?.[1];
  const address = join && make("b", join.replace(/^http:\/\/|^https:\/\/(?![^/]*:)/, ""));
  if (address) address.style.fontSize = `${Math.max(0.8, Math.min(1.35, 32 / address.textContent.length))}rem`;
  const how = join && ["Join at ", address, known ? [" with ", make("b.code", known)] : " with the organiser’s code"];
  fill($("joining"), how || `${counted(teams, "team")} · ${counted(games, "game")}`);
}

function drawClock({ open, closes, final }) {
  const left = open && closes && make(closes - serverTime() < 300 ? "b.soon" : "b", timeLeft(closes));
  fill($("clock"), final ? make("b", "The final") : left ? [left, " left"] : uploadsText({ open }));
}

/** Each entrant keeps its element, so a change of place is seen as a move. */
function drawStandings({ rows, measure, news }) {
  const now = serverTime();
  const pages = rows.length > LINES ? Math.ceil((rows.length - LEADERS) / (LINES - LEADERS)) : 1;
  const skipped = Math.min((Math.floor(now / PAGE_SECONDS) % pages) * (LINES - LEADERS), Math.max(0, rows.length - LINES));
  const names = new Set(rows.map((row) => row.name));
  for (const [name, { element }] of room.rows) element.hidden = !names.has(name);
  rows.forEach((row, place) => {
    const kept = room.rows.get(row.name) ?? { element: $("rows").appendChild(make("li")), from: row.rank, rank: row.rank, since: 0 };
    room.rows.set(row.name, kept);
    if (now > kept.since + NEWS_SECONDS) kept.from = kept.rank;
    if (row.rank !== kept.rank) Object.assign(kept, { rank: row.rank, since: now });
    const [line, climbed] = [place < LEADERS ? place : place - skipped, kept.from - row.rank];
    const { element } = kept;
    fill(
      element,
      make("span.place", `${row.rank}`),
      make("bdi", row.name),
      climbed !== 0 && make(climbed > 0 ? "span.moved.up" : "span.moved", `${climbed > 0 ? "▲" : "▼"}${Math.abs(climbed)}`),
      row.provisional && make("span.tag", "provisional"),
      make("span.figure", row.figure),
    );
    element.style.setProperty("--line-number", place < LEADERS ? line : Math.max(LEADERS, Math.min(LINES, line)));
    element.classList.toggle("away", place >= LEADERS && (line < LEADERS || line >= LINES));
    element.classList.toggle("after-gap", skipped > 0 && place >= LEADERS && line === LEADERS);
    element.classList.toggle("leader", row.rank === 1);
    element.classList.toggle("fresh", news.some((item) => item.name === row.name && now < item.time + NEWS_SECONDS));
  });
  $("rows").style.setProperty("--lines", LINES);
  $("empty").hidden = rows.length > 0;
  fill($("places"), pages > 1 ? `Standings · ${rows.length} bots` : "Standings");
  fill($("measure"), rows.length > 0 && measure);
}

function drawNews({ news }) {
  const ago = (seconds) => (seconds < 60 ? "just now" : seconds < 7200 ? `${Math.floor(seconds / 60)} min ago` : "earlier");
  const drawItem = ({ name, version, time }) => make("li", make("bdi", name), `handed in version ${version}`, make("span.quiet", ago(serverTime() - time)));
  fill($("news"), news.map(drawItem));
}

const isSame = (one, other) => Boolean(other) && one.names.every((name, place) => name && name === other.names[place]);

function drawBracket(rounds, current) {
  const drawSide = ({ scores, winner }) => (name, place) =>
    make(!name ? "p.unknown" : !scores.length ? "p" : name === winner ? "p.won" : "p.beaten", make("bdi", name || "?"), scores.length > 0 && make("span", `${scores[place]}`));
  const drawPairing = (pairing) =>
    make(pairing.names.length > 1 && isSame(pairing, current) ? "li.current" : "li", pairing.names.map(drawSide(pairing)), pairing.names.length === 1 && make("p.unknown", "bye"));
  fill($("bracket"), rounds.map(([title, pairings]) => make("div", make("h3", title), make("ol", pairings.map(drawPairing)))));
}

/** Two names with their `scores` so far. A full bar is all of the `games`. */
function drawDuel(title, names, { scores, games, winner } = {}, ...outcome) {
  const drawSide = (name, place) => {
    const bar = make("i");
    if (scores) bar.style.setProperty("--share", `${(100 * scores[place]) / games}%`);
    return make(name === winner ? "div.side.won" : "div.side", make("p", make("bdi", name), scores && `${scores[place]}`), bar);
  };
  fill($("duel"), make("h2", title), names.map(drawSide), outcome);
}

const titleOf = (final) => final.rounds.find(([, pairings]) => pairings.some((p) => p.scores.length && isSame(p, final.last.pairing)))[0];

function drawFinal(final) {
  const next = nextMeeting(final);
  drawBracket(final.rounds, next);
  if (!final.last) return drawDuel(`First up · ${next.title}`, next.names);
  const { pairing, race } = final.last;
  const winner = make("bdi", pairing.winner);
  drawDuel(
    titleOf(final),
    pairing.names,
    { ...pairing, games: race.length },
    next ? make("p.outcome", winner, " goes through", pairing.remark && make("span.quiet", ` (${pairing.remark})`)) : make("p.outcome.champion", make("small", "The champion"), winner),
  );
}

/** Count a meeting's games up one by one. Until that ends, the bracket stays as it was. */
async function drawRace(final, before) {
  const { pairing, race } = final.last;
  drawBracket(before.rounds, pairing);
  for (let share = 0, began = Date.now(); share < 1; await pause(0.05)) {
    share = RACE_SECONDS ? Math.min(1, (Date.now() - began) / 1000 / RACE_SECONDS) : 1;
    const played = [...race.slice(0, Math.floor(race.length * (1 - (1 - share) ** 2)))];
    const scores = ["0", "1"].map((side) => played.reduce((sum, winner) => sum + (winner === side ? 1 : winner === "2" ? 0.5 : 0), 0));
    drawDuel(titleOf(final), pairing.names, { scores, games: race.length }, make("p.outcome.quiet", `${played.length} of ${counted(race.length, "game")}`));
  }
}

/** Bring the final on the screen up to what has been revealed. */
async function followFinal() {
  const [final, before] = [room.state.final?.rounds ? room.state.final : null, room.final];
  if (room.racing || (final?.number === before?.number && final?.revealed === before?.revealed)) return;
  room.racing = true;
  room.game.abort();
  $("table").hidden = true;
  if (final?.last && final.number === before?.number) await drawRace(final, before);
  if (final) drawFinal(final);
  $("bracket").hidden = $("duel").hidden = !final;
  $("standings").hidden = $("news").hidden = Boolean(final);
  Object.assign(room, { final, racing: false });
}

function nextGame() {
  if (room.racing || !room.state) return null;
  if (room.final) return room.final.last && nextMeeting(room.final) && `final/${room.final.revealed}.json`;
  const { recent } = room.state;
  room.watched = new Set(recent.filter((id) => room.watched.has(id)));
  if (room.watched.size === recent.length) room.watched.clear();
  const id = recent.find((each) => !room.watched.has(each));
  return id && room.watched.add(id) && `games/${id}.json`;
}

async function playForEver() {
  for (;;) {
    const { signal } = (room.game = new AbortController());
    const address = nextGame();
    const game = address && (await ask(address).catch(() => null));
    if (game && !signal.aborted) {
      $("table").hidden = false;
      $("felt").style.removeProperty("--scale");
      await playGame($("felt"), game, { speed: 1.25, signal });
    }
    await pause(game && !signal.aborted ? 2 : 0.3);
  }
}

/** Shrink the table until it fits, however many seats and dice it has. It grows back for the next game. */
function fitTable() {
  const felt = $("felt");
  let scale = Number(felt.style.getPropertyValue("--scale") || 1);
  while (felt.scrollHeight > felt.clientHeight + 1 && scale > 0.4) felt.style.setProperty("--scale", (scale *= 0.95));
}

function drawRoom(state = room.state) {
  if (!(room.state = state)) return;
  for (const draw of [drawJoining, drawClock, drawStandings, drawNews, followFinal]) draw(state);
}

watch("screen.json", drawRoom, 1);
setInterval(drawRoom, 500);
new MutationObserver(fitTable).observe($("felt"), { childList: true, subtree: true });
playForEver();
navigator.wakeLock?.request().catch(() => {});
