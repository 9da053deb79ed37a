// The one way to open a move. Links, the heat map, Back, Forward and a reload all come through here.

const linkIn = (hash) => new URLSearchParams(hash.slice(1));

/** Go to the move at this address, even if the page is at that address already. */
function openMove(hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  followAddress();
}

function followAddress() {
  pause();
  $("absent").hidden = true;
  if (linkIn(location.hash).has("game")) {
    const found = showLinked(location.hash);
    $(found ? "viewer" : "replay").scrollIntoView();
    if (found) offerFocus($("viewer"));
  } else if (history.state?.shown) {
    showLinked(history.state.shown);
  } else if (viewer.game) {
    // An address with no game remembers what was shown there, for Back to return to.
    history.replaceState({ shown: $("link").hash }, "");
  }
}

/** Put a link's move in the viewer. If this file lacks the game, say so and give false. */
function showLinked(hash) {
  const link = linkIn(hash);
  const game = gameNumbered(link.get("game"));
  if (!game) {
    const reason = $("absent").dataset.gone || ["This file does not hold that game. Export it with ", exportCommand(link.get("game"))];
    fill($("absent"), reason).hidden = false;
    return false;
  }
  const round = within(link.get("round") - 1, 0, game.rounds.length - 1);
  openGame(game, link.has("seat") ? within(link.get("seat"), 0, game.players.length - 1) : null);
  show(stepOf(round, within(link.get("move"), 0, game.rounds[round].moves.length)));
  return true;
}

addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#game="]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  openMove(link.hash);
});
addEventListener("hashchange", followAddress);
followAddress();
