// What the server's own pages share. Every address is relative, so a proxy may put them in a folder.

const LOST = "The server does not answer. This page will keep trying.";
let skew = 0; // seconds by which the server's clock is ahead of this one

const pause = (seconds) => new Promise((resume) => setTimeout(resume, 1000 * seconds));
const serverTime = () => Date.now() / 1000 + skew;
const counted = (number, one) => `${number.toLocaleString("en")} ${one}${number === 1 ? "" : "s"}`;
const timeOfDay = (time) => new Date(1000 * time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });

/** The JSON of an answer. A refusal is thrown, with the server's own words where it gave any. */
async function ask(address, options = {}) {
  const response = await fetch(address, { signal: AbortSignal.timeout(options.body ? 300_000 : 30_000), ...options }).catch(() => {
    throw new Error(options.method ? "The server does not answer, so nothing was done. Try again." : LOST);
  });
  const ahead = (Date.parse(response.headers.get("Date")) + 500 - Date.now()) / 1000;
  if (Math.abs(ahead - skew) > 2) skew = ahead;
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) throw new Error(answer?.message ?? (options.method ? `The server answered with status ${response.status}.` : LOST));
  return answer;
}

const post = (address, fields = {}) => ask(address, { method: "POST", body: new URLSearchParams(fields) });

/** Ask again and again, and `draw` each answer that is new. Returns a function that asks now. */
function watch(address, draw, seconds) {
  let [last, asked] = ["", 0];
  async function look() {
    const turn = ++asked;
    try {
      const state = await ask(address);
      $("lost").hidden = true;
      const text = JSON.stringify(state);
      if (turn === asked && text !== last) draw(state);
      if (turn === asked) last = text;
    } catch (error) {
      fill($("lost"), error.message).hidden = false;
    }
  }
  (async () => {
    for (;;) await look().then(() => pause(document.hidden ? 5 * seconds : seconds));
  })();
  return look;
}

/** The time until `closes`, as on a clock, or in days while it is far off. */
function timeLeft(closes) {
  const left = Math.max(0, Math.ceil(closes - serverTime()));
  if (left >= 2 * 86400) return counted(Math.floor(left / 86400), "day");
  const [hours, minutes, seconds] = [left / 3600, (left / 60) % 60, left % 60].map(Math.floor);
  const two = (number) => `${number}`.padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(seconds)}` : `${minutes}:${two(seconds)}`;
}

function uploadsText({ open, closes }) {
  return !open ? "Uploads have closed" : closes ? `Uploads close in ${timeLeft(closes)}` : "Uploads are open";
}

/** The first meeting of a final that has not been revealed, with the title of its round. */
function nextMeeting(final) {
  const waiting = final.rounds.flatMap(([title, pairings]) => pairings.filter((p) => !p.winner).map((p) => ({ title, ...p })));
  return waiting[0];
}
