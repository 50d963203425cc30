// The keyboard. A group of items, such as a table's rows, is one stop of Tab, and arrows move in it.

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// By the id of a group, the index of the item that last had the focus.
const lastFocused = new Map();

// Makes a group of the items of `container`, which has an id. `first` takes the focus when Tab
// enters. `move(item, key)` may give the item that an arrow leads to, if it is not the next.
export function group(container, items, { first, move } = {}) {
  const remembered = Math.min(lastFocused.get(container.id) ?? 0, items.length - 1);
  let stop = (lastFocused.has(container.id) ? null : first) ?? items[remembered];
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
  container.classList.add("group");
  container.focusIn = (item) => {
    stop.tabIndex = -1;
    stop = item;
    stop.tabIndex = 0;
    lastFocused.set(container.id, items.indexOf(item));
  };
  container.onkeydown = (event) => {
    const { target, key } = event;
    const at = items.indexOf(target);
    if (at < 0 || event.altKey) return;
    const next =
      move?.(target, key) ?? { Home: items[0], End: items.at(-1) }[key] ?? items[at + STEPS[key]];
    const presses = (key === "Enter" || key === " ") && !target.matches("button");
    if (next) next.focus();
    else if (presses) target.dispatchEvent(new MouseEvent("click", keysHeld(event)));
    if (next || presses || key in STEPS) event.preventDefault();
  };
  container.items = items;
  return container;
}

function keysHeld({ shiftKey, ctrlKey, metaKey }) {
  return { shiftKey, ctrlKey, metaKey, bubbles: true };
}

// For a group whose items are no longer the same: `first` then takes the focus.
export function forgetFocus(id) {
  lastFocused.delete(id);
}

// Calls `redraw`, and gives the focus back to what takes the place of the element that had it.
export function keepFocus(redraw) {
  const focused = document.activeElement;
  const id = focused.closest(".group")?.id ?? focused.id;
  redraw();
  if (focused.isConnected || !id) return;
  const heir = document.getElementById(id);
  (heir?.querySelector('[tabindex="0"]') ?? heir)?.focus({ preventScroll: true });
}

document.addEventListener("focusin", ({ target }) => {
  const container = target.closest(".group");
  if (container?.items.includes(target)) container.focusIn(target);
});
