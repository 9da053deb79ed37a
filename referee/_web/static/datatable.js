// Marks the sides on which a table has more to scroll to. The `datatable` macro makes the elements.

function markOverflow(box) {
  const sides = {
    left: box.scrollLeft > 1,
    right: box.scrollWidth - box.clientWidth - box.scrollLeft > 1,
    below: box.scrollHeight - box.clientHeight - box.scrollTop > 1,
  };
  for (const [side, more] of Object.entries(sides)) box.parentNode.classList.toggle(`more-${side}`, more);
  // A box that scrolls is a stop for Tab, so that the arrow keys can scroll it.
  if (Object.values(sides).includes(true) || box.scrollTop > 0) box.tabIndex = 0;
  else box.removeAttribute("tabindex");
}

const OVERFLOWS = new ResizeObserver((changes) => changes.forEach(({ target }) => markOverflow(target.closest(".scrolls"))));

/** Call this again after putting new tables in the page. */
function watchTables() {
  OVERFLOWS.disconnect();
  for (const box of document.querySelectorAll(".datatable > .scrolls")) {
    box.onscroll = () => markOverflow(box);
    for (const part of [box, box.firstElementChild]) OVERFLOWS.observe(part);
  }
}

watchTables();
