// The win-loss record. It is a cookie because local storage is per port, and the port changes.

const RECORD = "referee_record";
const RECORD_SECONDS = 400 * 24 * 3600; // the most that browsers allow
const REMEMBERED_GAMES = 8;

function readRecord() {
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${RECORD}=`)) ?? "";
  const [wins, losses, ...counted] = cookie.slice(RECORD.length + 1).split(".");
  return { wins: Number(wins) || 0, losses: Number(losses) || 0, counted };
}

function writeRecord({ wins, losses, counted }) {
  const value = [wins, losses, ...counted.slice(-REMEMBERED_GAMES)].join(".");
  document.cookie = `${RECORD}=${value}; max-age=${RECORD_SECONDS}; samesite=strict`;
  drawRecord();
}

function drawRecord() {
  const { wins, losses } = readRecord();
  fill($("record"), make("b", `${wins}`), " won · ", make("b", `${losses}`), " lost");
  $("forget").hidden = wins + losses === 0;
}

/** Count a result once, however often its page is loaded. */
function countGame(id, won) {
  const { wins, losses, counted } = readRecord();
  if (counted.includes(id)) return;
  writeRecord({ wins: wins + won, losses: losses + !won, counted: [...counted, id] });
}

$("forget").onclick = () => writeRecord({ ...readRecord(), wins: 0, losses: 0 });
drawRecord();
