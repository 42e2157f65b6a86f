// Mouse, touch and keys, as calls to `pan(dx, dy)`, `zoom(factor, x, y)`, `fit()` and `tap(click)`.
const KEY_STEP = 60;
const ZOOM_STEP = 1.4;
const CLICK_SLACK = 6;

export function steer(surface, { pan, zoom, fit, tap }) {
  const pointers = new Map();
  let travelled = 0;
  let isMouse = true;
  const place = (event) => {
    const box = surface.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  };
  const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) || 1;

  surface.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, place(event));
    travelled = 0;
    isMouse = event.pointerType === "mouse";  // Safari calls every click a mouse's
  });
  addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = place(event);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(now.x - before.x, now.y - before.y);
    const other = [...pointers.values()].find((pointer) => pointer !== now);
    if (other) zoom(gap(now, other) / gap(before, other), other.x, other.y);
    else pan(now.x - before.x, now.y - before.y);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  surface.addEventListener("click", (event) => {
    if (!event.detail) return;  // the Enter key
    if (travelled > CLICK_SLACK) event.preventDefault();
    else if (!isMouse) tap(event);
  });
  surface.addEventListener("dragstart", (event) => event.preventDefault());
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = place(event);
    zoom(Math.exp(-event.deltaY / 400), x, y);
  }, { passive: false });

  const keys = {
    ArrowLeft: () => pan(KEY_STEP, 0),
    ArrowRight: () => pan(-KEY_STEP, 0),
    ArrowUp: () => pan(0, KEY_STEP),
    ArrowDown: () => pan(0, -KEY_STEP),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    0: fit,
  };
  surface.parentElement.addEventListener("keydown", (event) => {
    if (event.key in keys && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  document.getElementById("zoom-in").onclick = keys["+"];
  document.getElementById("zoom-out").onclick = keys["-"];
  document.getElementById("zoom-fit").onclick = fit;
}
