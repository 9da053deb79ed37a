// The heat map's cells, read out in words and linked to the viewer.

const HEAT_CELL = "tbody td";

/** A cell's two names, and the number of its game: one that the row lost, or else one of theirs. */
function pairAt(cell) {
  const heads = [cell.parentNode.cells[0], $("heat").rows[0].cells[cell.cellIndex]];
  const names = heads.map((th) => th.firstChild.title);
  const mirror = $("heat").rows[cell.cellIndex].cells[cell.parentNode.rowIndex];
  const theirs = GAMES.filter((game) => names.every((name) => game.players.includes(name)));
  const lost = theirs.find((game) => rankOf(names[0], game) > rankOf(names[1], game));
  const number = cell.dataset.lost ? (lost?.number ?? cell.dataset.lost) : (theirs[0]?.number ?? mirror.dataset.lost);
  return { names, number, other: theirs[0] };
}

/** Why a cell opens nothing, and what can be done about it. */
function whyAbsent(cell, { number, other }) {
  const lacking = cell.dataset.lost && other ? "any of those that it lost" : "any of them";
  const instead = other && [", or ", Object.assign(make("a", "watch another of their games"), { href: `#game=${other.number}` })];
  return [`This file is at its size limit, and has no room for ${lacking}. Export one with `, exportCommand(number), instead, "."];
}

function readOut(cell) {
  if (!cell || cell.matches(".self")) return;
  const pair = pairAt(cell);
  const [row, column] = pair.names.map((name) => make("b", make("bdi", name)));
  if (!cell.dataset.games) {
    return fill($("readout"), row, " and ", column, " never met. To have them play, run ", make("code", "referee compare"), " on the two bots.");
  }
  const games = Number(cell.dataset.games).toLocaleString("en");
  const held = cell.classList.toggle("watchable", Boolean(gameNumbered(pair.number)));
  const watch = cell.dataset.lost ? "Choose it to watch a loss." : "It never finished below.";
  fill($("readout"), row, " finished above ", column, ` in ${cell.textContent}% of ${games} games. `, held ? watch : whyAbsent(cell, pair));
}

function watchPair(cell) {
  readOut(cell);
  if (!cell?.matches(".watchable")) return;
  const { names, number } = pairAt(cell);
  $("entrant").value = names[0];
  $("lost").checked = true;
  openMove(`#game=${number}`);
}

/** The map is one stop for Tab, and the arrows move within it. */
function focusCell(cell) {
  $("heat").querySelector("[tabindex]").removeAttribute("tabindex");
  cell.tabIndex = 0;
  cell.focus();
}

$("heat").rows[1].cells[2].tabIndex = 0;
$("heat").onpointerover = (event) => readOut(event.target.closest(HEAT_CELL));
$("heat").addEventListener("focusin", (event) => readOut(event.target.closest(HEAT_CELL)));
$("heat").onclick = (event) => watchPair(event.target.closest(HEAT_CELL));
$("heat").onkeydown = (event) => {
  const cell = event.target;
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (event.altKey || !(step || event.key === "Enter" || event.key === " ")) return;
  event.preventDefault();
  event.stopPropagation();
  if (!step) return watchPair(cell);
  const next = $("heat").rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  if (next?.matches(HEAT_CELL)) focusCell(next);
};
