// Keys and the focus belong to whatever the person is doing.

const FIELDS = "textarea, input:not([type=range], [type=checkbox]), [contenteditable]";

const isTyping = () => document.activeElement?.matches(FIELDS) ?? false;

/** The only way that a page moves the focus. It never takes it out of a field. */
function offerFocus(element) {
  if (!isTyping()) element.focus({ preventScroll: true });
}

/** Call `act(key, event)` for each plain key that is not typed into a field. `key` is lower case. */
function onShortcut(act) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(FIELDS)) return;
    act(event.key.toLowerCase(), event);
  });
}
