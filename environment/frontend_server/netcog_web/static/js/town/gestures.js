// The mouse and fingers on the map.

const SLIP = 5;
const LINE_PIXELS = 30;

export function listenToPointers(canvas, { pan, zoom, pick, isOverSomeone }) {
  const held = new Map();
  let travelled = 0;
  const pointOf = (event) => [event.offsetX, event.offsetY];

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, pointOf(event));
    travelled = held.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!held.has(event.pointerId)) {
      canvas.classList.toggle("on-someone", isOverSomeone(...pointOf(event)));
      return;
    }
    const before = gripOf(held);
    held.set(event.pointerId, pointOf(event));
    const { x, y, span } = gripOf(held);
    travelled += Math.hypot(x - before.x, y - before.y);
    if (before.span && span) zoom(span / before.span, x, y);
    if (travelled > SLIP) pan(before.x - x, before.y - y, { isPinch: held.size > 1 });
  });
  canvas.addEventListener("pointerup", (event) => {
    if (held.delete(event.pointerId) && travelled <= SLIP) pick(...pointOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));

  function turned(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? LINE_PIXELS : 1);
    // A pinch on a trackpad arrives as a small turn of the wheel with Ctrl.
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), ...pointOf(event));
  }
  canvas.addEventListener("wheel", turned, { passive: false });
}

/** The middle of the first two pointers, and how far apart they are. */
function gripOf(held) {
  const [[x, y], [otherX, otherY] = [x, y]] = held.values();
  return { x: (x + otherX) / 2, y: (y + otherY) / 2, span: Math.hypot(otherX - x, otherY - y) };
}
