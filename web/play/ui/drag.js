// Drag and drop with pointer events, which also work under a finger.

/** @import { Container, InventoryItem } from "/sdk/index.js" */

/** @typedef {{item: InventoryItem, from: Container}} Cargo */
/** `wantsPart` is set while Shift is held. @typedef {(cargo: Cargo, wantsPart: boolean) => unknown} Receiver */

const DRAG_THRESHOLD_PX = 5;

/** @type {WeakMap<Element, Receiver>} */
const receivers = new WeakMap();

/**
 * @template {HTMLElement} T
 * @param {T} element
 * @param {Receiver} receive
 */
export function acceptDrops(element, receive) {
  element.dataset.drop = "";
  receivers.set(element, receive);
  return element;
}

/** @type {(element: HTMLElement, cargo: Cargo) => void} */
export function makeDraggable(element, cargo) {
  element.classList.add("draggable");
  element.addEventListener(
    "pointerdown",
    (press) => press.button === 0 && drag(element, cargo, press),
  );
}

/** @type {(element: HTMLElement, cargo: Cargo, press: PointerEvent) => void} */
function drag(element, cargo, press) {
  const listening = new AbortController();
  const ghost = /** @type {HTMLElement} */ (element.cloneNode(true));
  ghost.classList.add("ghost");
  /** @type {Element | null | undefined} */
  let over;

  const move = (/** @type {PointerEvent} */ { clientX: x, clientY: y }) => {
    if (!ghost.isConnected) {
      if (Math.hypot(x - press.clientX, y - press.clientY) < DRAG_THRESHOLD_PX) return;
      document.body.append(ghost);
      element.classList.add("lifted");
    }
    ghost.style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
    over?.classList.remove("over");
    over = document.elementFromPoint(x, y)?.closest("[data-drop]");
    over?.classList.add("over");
  };
  const finish = () => {
    listening.abort();
    ghost.remove();
    element.classList.remove("lifted");
    over?.classList.remove("over");
  };
  const drop = (/** @type {PointerEvent} */ { shiftKey }) => {
    finish();
    if (over && over !== element) receivers.get(over)?.(cargo, shiftKey);
  };
  addEventListener("pointermove", move, { signal: listening.signal });
  addEventListener("pointerup", drop, { signal: listening.signal });
  addEventListener("pointercancel", finish, { signal: listening.signal });
}
