// The box for table talk. Its line stays there until a move has carried it to the table.

const SPOKEN_WITH = ["bid", "liar", "calza", "show"];

/** Take the line out of the box, if this type of answer is a move and so can carry it. */
function takeLine(type) {
  if (!$("say") || !SPOKEN_WITH.includes(type)) return "";
  const line = $("say").value.toWellFormed();
  $("say").value = "";
  return line;
}

/** Put back a line whose move was not made, ahead of whatever has been typed since. */
function restoreLine(line) {
  if (line) $("say").value = `${line} ${$("say").value}`.trimEnd().slice(0, $("say").maxLength);
}

function onKeyInBox(event) {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  // A line that was begun before this question was asked is no answer to it.
  const begunEarlier = $("say").value !== "" && $("say").dataset.begun !== position?.turn;
  if (event.key === "Enter" && !begunEarlier) return pressUsual(event);
  if (event.key === "Enter" && isBusy()) return;
  $("say").dataset.begun = position?.turn;
  $("say").blur();
  guardKeys(["confirm"]);
  focusControls();
}

if ($("say")) {
  $("say").onkeydown = onKeyInBox;
  $("say").addEventListener("beforeinput", () => {
    if ($("say").value === "") $("say").dataset.begun = isBusy() ? "" : position.turn;
  });
}
