// The games in this file, and the lists from which one is chosen.

const GAMES = JSON.parse($("games").textContent).map(unpackGame);

const gameNumbered = (number) => GAMES.find((game) => `${game.number}` === `${number}`);
const placeOf = (game) => (typeof game.number === "number" ? game.number : GAMES.indexOf(game) + 1);
const hasFault = (game) => game.rounds.some((round) => round.moves.at(-1).kind);
const rankOf = (name, game) => game.ranks[game.players.indexOf(name)];

function passesFilter(game) {
  const entrant = $("entrant").value;
  return !entrant || rankOf(entrant, game) > ($("lost").checked ? 1 : 0);
}

function resultOf(game) {
  const entrant = $("entrant").value;
  const order = game.players.toSorted((a, b) => rankOf(a, game) - rankOf(b, game));
  const [first, second] = order.map(nameInText);
  if (order.length > 2) return order.map((name) => `${rankOf(name, game)}. ${nameInText(name)}`).join(", ");
  if (game.ranks[0] === game.ranks[1]) return `${first} tied with ${second}`;
  return entrant === order[1] ? `${second} lost to ${first}` : `${first} beat ${second}`;
}

/** Fill the list of games, and give them in its order. */
function listGames() {
  $("lost").disabled = !GAMES.some((game) => rankOf($("entrant").value, game) > 1);
  if ($("lost").disabled) $("lost").checked = false;
  const listed = GAMES.filter(passesFilter);
  const group = (label, games) => {
    const options = games.map((game) => new Option(`${placeOf(game)}: ${resultOf(game)}`, game.number));
    return games.length > 0 && Object.assign(make("optgroup", options), { label });
  };
  const [faulty, clean] = [listed.filter(hasFault), listed.filter((game) => !hasFault(game))];
  fill($("game"), group("With a fault", faulty), group("Without faults", clean));
  return [...faulty, ...clean];
}

/** Show a game as chosen, loosening whichever filter would hide it. */
function pickGame(game) {
  if (!passesFilter(game)) $("lost").checked = false;
  if (!passesFilter(game)) $("entrant").value = "";
  listGames();
  $("game").value = game.number;
}

function startPicker(open) {
  const names = [...new Set(GAMES.flatMap((game) => game.players))].sort();
  fill($("entrant"), new Option("Anyone", ""), names.map((name) => new Option(nameInText(name), name)));
  if (names.includes($("viewer").dataset.entrant)) $("entrant").value = $("viewer").dataset.entrant;
  $("entrant").onchange = $("lost").onchange = () => open(listGames()[0]);
  $("game").onchange = () => open(gameNumbered($("game").value));
}

function exportCommand(number) {
  return make("code", `referee replay RUN --game ${Number(number) || "N"} --html`);
}
