// A team's page. The page itself is the same for every team, and asks its own link for the rest.

const LINK = location.pathname;
const DRAFT = `draft ${LINK.slice(-8)}`;
const team = { state: null, starter: "", sending: false };

function ordinal(number) {
  const endings = { one: "st", two: "nd", few: "rd", other: "th" };
  return `${number}${endings[new Intl.PluralRules("en", { type: "ordinal" }).select(number)]}`;
}

function drawPlace({ name, alias, place, ranked, measure, version, withdrawn, stalled, open }) {
  if (withdrawn) return make("p", "Your team has been withdrawn. Ask the organiser.");
  if (!version) return make("p.quiet", open ? "Hand in a bot, and it starts to play at once." : "You have no bot in the league.");
  return [
    place
      ? [
          make("p.rank", make("b", ordinal(place.rank)), ` of ${ranked}`, place.provisional && make("span.tag", "provisional")),
          make("p", `${measure} ${place.figure} `, make("span.quiet", `(95% interval ${place.interval})`)),
          make("p.quiet", `Version ${version}, after ${counted(place.games, "game")}.`),
        ]
      : make("p", `Version ${version} is waiting for its first games.`),
    stalled && make("p.problem", `Version ${version} no longer starts: ${stalled}`),
    alias !== name && make("p.quiet", "The standings call you ", make("b", make("bdi", alias)), "."),
  ];
}

function drawFailure(check) {
  return make(
    "li.failed",
    make("p", make("b", `✗ ${check.name}`), `: ${check.message}`),
    check.detail && make("pre", check.detail),
    check.position && make("p", make("b", "Position: "), check.position),
    check.remedy && make("p", make("b", "Remedy: "), check.remedy),
  );
}

function drawVerdict({ accepted, message, checks }) {
  fill($("verdict"), message).className = outcomeClass(accepted);
  const [passed, failed] = [true, false].map((wanted) => checks.filter((check) => check.passed === wanted));
  const causes = failed.filter((check, place) => failed.findIndex((other) => other.message === check.message) === place);
  fill($("failed"), causes.map(drawFailure));
  fill($("passed"), passed.map((check) => make("li", `✓ ${check.name}${check.message && `: ${check.message}`}`)));
  fill($("passes").querySelector("summary"), `${counted(passed.length, "check")} passed`);
  $("passes").hidden = passed.length === 0;
}

const outcomeClass = (accepted) => (accepted === null ? "quiet" : accepted ? "accepted" : "refused");

function drawUpload({ accepted, version, file, received }) {
  const outcome = accepted === null ? "being checked" : accepted ? `version ${version}` : "refused";
  return make("li", make("span.quiet", timeOfDay(received)), make("bdi", file), make(`b.${outcomeClass(accepted)}`, outcome));
}

function drawTeam(state) {
  const isNew = (key) => JSON.stringify(state[key]) !== JSON.stringify(team.state?.[key]);
  if (isNew("uploads") && state.uploads.length > 0) {
    drawVerdict(state.uploads[0]);
    fill($("uploads"), state.uploads.map(drawUpload));
  }
  team.state = state;
  fill($("name"), make("bdi", state.name));
  fill($("place"), drawPlace(state));
  $("feedback").hidden = !state.feedback;
  $("latest").hidden = $("earlier").hidden = state.uploads.length === 0;
  $("handing-in").hidden = !state.open || state.withdrawn;
  drawControls();
}

function drawControls() {
  if (!team.state) return;
  fill($("clock"), uploadsText(team.state));
  $("send").disabled = $("choose").disabled = team.sending || team.state.uploads[0]?.accepted === null;
}

async function handIn(file) {
  const { most, mostText } = $("file").dataset;
  fill($("problem"), file.size > most && `That file is larger than the limit of ${mostText}.`);
  if (file.size > most) return;
  const body = new FormData();
  body.append("file", file);
  team.sending = true;
  drawControls();
  try {
    const { upload } = await ask(LINK, { method: "POST", body, headers: { Prefer: "respond-async" } });
    await look();
    $("latest").scrollIntoView({ block: "nearest" });
    ask(`${LINK}/uploads/${upload}`).then(look, () => {}); // it answers as soon as there is a verdict
  } catch (error) {
    fill($("problem"), error.message);
  }
  team.sending = false;
  drawControls();
}

/** Tab indents and Enter keeps the indent. After Escape, Tab leaves the box. */
function startBox(box) {
  let leaving = false;
  box.onkeydown = (event) => {
    const line = box.value.slice(0, box.selectionStart).split("\n").at(-1);
    const typed = { Tab: !leaving && "    ", Enter: `\n${line.match(/^[ \t]*/)[0]}` }[event.key];
    leaving = event.key === "Escape";
    if (!typed || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    // Unlike a change of the value, this can be undone.
    if (document.execCommand("insertText", false, typed)) event.preventDefault();
  };
  box.oninput = () => sessionStorage.setItem(DRAFT, box.value);
  $("reset").onclick = () => {
    if (box.value !== team.starter && confirm("Replace the code in the box with the starter?")) {
      box.value = team.starter;
      box.oninput();
    }
  };
  $("send").onclick = () => handIn(new File([box.value], "bot.py"));
  (async function load() {
    try {
      const { starter, last } = await ask(`${LINK}/code`);
      team.starter = starter;
      box.value ||= sessionStorage.getItem(DRAFT) ?? last;
    } catch {
      setTimeout(load, 2000);
    }
  })();
}

const look = watch(`${LINK}/state`, drawTeam, 2);
startBox($("code"));
setInterval(drawControls, 1000);
$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  const [file] = $("file").files;
  // Cleared afterwards, so that the same file can be chosen again once it has been edited.
  if (file) handIn(file).then(() => ($("file").value = ""));
};
$("feedback").href = `${LINK}/feedback`;
for (const link of document.querySelectorAll(".link")) fill(link, location.origin + LINK);
