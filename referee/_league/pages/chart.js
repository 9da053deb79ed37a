// The field's chart. Choosing a name, or pointing near a line, follows that entrant.

const LINES = [...$("lines").querySelectorAll("[data-place]")];

function follow(place) {
  const line = LINES.find((line) => line.dataset.place === place);
  $("follow").value = place;
  $("followed").setAttribute("points", line?.getAttribute("points") ?? "");
  $("lines").classList.toggle("following", Boolean(line));
}

/** How far up or down the line is from a point. Infinite where it has not begun. */
function distance({ points }, x, y) {
  const next = [...points].findIndex((point) => point.x >= x);
  const [a, b] = next < 0 ? [points[points.length - 1]] : [points[Math.max(0, next - 1)], points[next]];
  if (a.x > x + 5) return Infinity;
  return Math.abs(y - (b && b.x > a.x ? a.y + ((b.y - a.y) * (x - a.x)) / (b.x - a.x) : a.y));
}

function followNearest(event) {
  const box = $("lines").getBoundingClientRect();
  const [x, y] = [(100 * (event.clientX - box.left)) / box.width, (100 * (event.clientY - box.top)) / box.height];
  const nearest = LINES.reduce((best, line) => (distance(line, x, y) < distance(best, x, y) ? line : best));
  follow(nearest.dataset.place);
}

$("follow").onchange = () => follow($("follow").value);
$("lines").onclick = followNearest;
