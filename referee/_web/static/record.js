// The person's wins and losses, which the referee keeps.

function drawRecord({ won, lost }) {
  fill($("record"), make("b", `${won}`), " won · ", make("b", `${lost}`), " lost");
  $("forget").hidden = won + lost === 0;
}

$("forget").onclick = () => $("forgetting").showModal();
$("keep").onclick = () => $("forgetting").close();
$("reset").onclick = () => {
  $("forgetting").close();
  send("reset", {});
};
