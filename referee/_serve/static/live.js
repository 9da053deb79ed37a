// The site's front page, while a contest is being served: it reloads when the standings change.

(() => {
  const LOOK_MS = 3000;
  const BUSY_MS = 20_000; // a page that someone is using is left alone for this long
  let [seen, usedAt] = [null, 0];

  const link = (text, href) => Object.assign(make("a", text), { href, style: "margin-left: 20px; font-weight: 600" });
  const nav = document.querySelector(".top .wrap").appendChild(make("nav", link("Screen", "screen")));

  function mark({ join, rows, final }) {
    if (final) nav.replaceChildren(link("The final", "screen"));
    if (join) nav.prepend(link("Join", "join"));
    const early = new Set(rows.filter((row) => row.provisional).map((row) => row.name));
    for (const name of document.querySelectorAll(".board tbody th bdi")) {
      if (early.has(name.textContent)) name.closest("th").append(" ", make("span.tag", "provisional"));
    }
  }

  async function look() {
    const response = await fetch("ratings.json", { method: "HEAD" }).catch(() => null);
    const tag = response?.ok && response.headers.get("ETag");
    const isFree = Date.now() > usedAt + BUSY_MS && !document.hidden;
    if (tag && tag !== (seen ??= tag) && isFree) location.reload();
    else setTimeout(look, LOOK_MS);
  }

  for (const event of ["pointerdown", "keydown"]) addEventListener(event, () => (usedAt = Date.now()));
  fetch("screen.json").then((response) => response.json()).then(mark, () => {});
  look();
})();
