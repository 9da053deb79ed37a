// The heat map's cells, read out in words and linked to the viewer.

function pairAt(event) {
  const cell = event.target.closest("td[data-games]");
  if (!cell) return null;
  const names = [cell.parentNode.cells[0], $("heat").rows[0].cells[cell.cellIndex]].map((th) => th.textContent);
  const game = GAMES.find((held) => names.every((name) => held.players.includes(name)));
  return { cell, names, game };
}

$("heat").onpointerover = (event) => {
  const pair = pairAt(event);
  if (!pair) return;
  const [row, column] = pair.names.map((name) => make("b", make("bdi", name)));
  const games = Number(pair.cell.dataset.games).toLocaleString("en");
  pair.cell.classList.toggle("watchable", Boolean(pair.game));
  fill($("readout"), row, " finished above ", column, ` in ${pair.cell.textContent}% of ${games} games.`);
};

$("heat").onclick = (event) => {
  const game = pairAt(event)?.game;
  if (!game) return;
  location.hash = `game=${game.number}`;
  followLink(); // the address may have been this already
};
