// The organiser's page. A team's link is never drawn unasked, since the room may be looking on.

const LINK = location.pathname;
const desk = { state: null, rows: new Map() };

async function act(action, fields) {
  try {
    await post(`${LINK}/${action}`, fields);
    fill($("problem"));
  } catch (error) {
    fill($("problem"), error.message).scrollIntoView({ block: "nearest" });
  }
  await look();
}

const button = (text, onclick) => Object.assign(make("button", text), { onclick });

function drawButtons({ number, name, link, withdrawn, barred }) {
  const asking = (question, action) => () => confirm(question) && act(`teams/${number}/${action}`);
  return [
    button("Show", () => prompt(`The link of ${name}:`, link)),
    button("Reissue", asking(`Give ${name} a new link? The old one will stop working.`, "reissue")),
    withdrawn && button("Restore", () => act(`teams/${number}/restore`)),
    !withdrawn && !barred && button("Withdraw", asking(`Withdraw ${name}? Its games will not count until you restore it.`, "withdraw")),
  ];
}

/** A row keeps its buttons for as long as they do the same, so that no click falls between two. */
function drawRow(team) {
  const { number, name, alias, link, place, version, last, withdrawn, barred } = team;
  if (!desk.rows.has(number)) {
    desk.rows.set(number, make("tr", make("th.name.pinned"), make("td"), make("td"), make("td.name.last"), make("td.name")));
  }
  const row = desk.rows.get(number);
  const cells = row.children;
  fill(cells[0], make("bdi", name), alias && alias !== name && make("small", "shown as ", make("bdi", alias)));
  fill(cells[1], withdrawn || barred ? "withdrawn" : place && [place.provisional && make("span.tag", "provisional"), ` ${place.rank}`]);
  fill(cells[2], version > 0 && `${version}`);
  fill(cells[3], last);
  const does = JSON.stringify([name, link, withdrawn, barred]);
  if (row.does !== does) fill(cells[4], drawButtons(team));
  row.does = does;
  row.classList.toggle("gone", withdrawn || barred);
  return row;
}

function drawFinal(final) {
  $("plan").hidden = Boolean(final);
  $("running").hidden = !final;
  if (!final) return;
  const next = final.rounds && nextMeeting(final);
  $("reveal").hidden = !next;
  $("reveal").disabled = serverTime() < desk.revealing;
  $("reveal").onclick = () => {
    desk.revealing = serverTime() + 2; // a double click must not reveal two
    $("reveal").disabled = true;
    act("final/reveal", { meeting: final.revealed + 1 });
  };
  const coming = next && [`Meeting ${final.revealed + 1} of ${final.meetings}. ${next.title}: `, make("b", make("bdi", next.names[0])), " against ", make("b", make("bdi", next.names[1])), "."];
  fill($("final"), !final.rounds ? "The final is being played. No result is shown until you reveal it." : coming || "Every meeting has been revealed.");
}

function drawDesk(state) {
  desk.state = state;
  const { open, closed, code, join, queue, notices, troubles, teams, final } = state;
  fill($("joining"), join && ["Teams join at ", make("b", join), " with the code ", make("b", code), "."]);
  $("screen").hash = code ?? "";
  $("close").hidden = !open;
  $("open").hidden = !closed || Boolean(final) || (state.closes !== null && state.closes < serverTime());
  $("reread").disabled = state.rereading;
  fill($("troubles"), troubles.length > 0 && troubles.join("\n"));
  fill($("queue"), queue.length ? ["Being checked: ", queue.flatMap((name) => [", ", make("bdi", name)]).slice(1)] : "No upload is waiting.");
  fill($("games"), state.games_to_play ? `${counted(state.games_to_play, "game")} still to play.` : "Every game has been played.");
  fill($("notices"), notices.map((notice) => make("li", notice)));
  $("to-look-at").hidden = notices.length === 0;
  const rows = teams.map(drawRow);
  if (rows.length !== $("teams").children.length || rows.some((row) => !row.isConnected)) fill($("teams"), rows);
  drawClock();
}

function drawClock() {
  if (!desk.state) return;
  fill($("clock"), uploadsText(desk.state));
  drawFinal(desk.state.final);
}

const look = watch(`${LINK}/state`, drawDesk, 1);
setInterval(drawClock, 500);
for (const action of ["close", "open", "reread"]) $(action).onclick = () => act(action);
$("cancel").onclick = () => confirm("Cancel the final? Another will be played on new dice.") && act("final/cancel");
$("plan").onsubmit = (event) => {
  event.preventDefault();
  const left = desk.state.games_to_play;
  if (!left || confirm(`The league has ${counted(left, "game")} still to play. Seed the final by the standings as they are?`)) {
    act("final", new FormData($("plan")));
  }
};
