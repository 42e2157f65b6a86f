// Which element a click on the copy of a page means: the value that the user sees there.
import { isSeen, styleOf, uncover } from "./uncovering.js";

const ELEMENTS = "[data-n]:not(html, body)";
const TALLEST_LABEL = 48;
const holds = (box, x, y) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;

// Calls `onPick` with the element and the event of each click.
export function makePickable(copy, onPick) {
  let pointed = null;
  const point = (node) => {
    pointed?.removeAttribute("data-pointed");
    pointed = node;
    pointed?.setAttribute("data-pointed", "");
  };
  copy.addEventListener("mousemove", (event) => point(elementAt(copy, event.clientX, event.clientY)));
  copy.documentElement.addEventListener("mouseleave", () => point(null));
  copy.addEventListener("click", (event) => {
    event.preventDefault();
    const isByKey = event.detail === 0;
    const node = isByKey ? event.target.closest(ELEMENTS) : elementAt(copy, event.clientX, event.clientY);
    if (node) onPick(node, event);
  });
  // A frame that is hidden has no layout to judge by, so this waits until it is shown.
  const frame = copy.defaultView.frameElement;
  const observer = new ResizeObserver(() => {
    if (!frame.clientWidth) return;
    observer.disconnect();
    if (frame.contentDocument === copy) uncover(copy);
  });
  observer.observe(frame);
}

export function setStyled(copy, isStyled) {
  const sheet = copy.querySelector("style");
  if (!sheet || sheet.disabled === !isStyled) return;
  sheet.disabled = !isStyled;
  uncover(copy);
}

// The link that holds `node`, or else the one that is stretched over it.
export function linkOf(node) {
  const own = node.closest("a[href]");
  if (own) return own;
  const { left, top, width, height } = node.getBoundingClientRect();
  return [...node.ownerDocument.links].find((link) => {
    const area = stretchedOver(link);
    return area && holds(area.getBoundingClientRect(), left + width / 2, top + height / 2);
  }) ?? null;
}

function stretchedOver(link) {
  if (link.hasAttribute("data-cover")) return link;
  const isStretched = ["::before", "::after"].some((part) => {
    const { content, position, top, bottom } = styleOf(link, part);
    return content !== "none" && position === "absolute" && parseFloat(top) <= 0 && parseFloat(bottom) <= 0;
  });
  if (!isStretched) return null;
  return styleOf(link).position === "static" ? link.offsetParent : link;
}

function elementAt(copy, x, y) {
  const stack = copy.elementsFromPoint(x, y);
  const seen = stack.filter((node) => node.matches(ELEMENTS) && isSeen(node));
  const shown = seen.find((node) => node.matches("img, [data-icon]") || hasTextAt(node, x, y) || isSolid(node));
  const onTop = seen.find((node) => !shown || shown.contains(node));
  // What is solid may be the whole card, and then the blank part of a line in it was meant.
  return (shown && hasTextAt(shown, x, y) ? shown : onTop) ?? null;
}

function hasTextAt(node, x, y) {
  const range = node.ownerDocument.createRange();
  return [...node.childNodes].some((child) => {
    if (child.nodeType !== Node.TEXT_NODE || !child.data.trim()) return false;
    range.selectNodeContents(child);
    return [...range.getClientRects()].some((box) => holds(box, x, y));
  });
}

// As a badge is: what lies under its padding can't be seen, and so is not meant.
function isSolid(node) {
  const colour = styleOf(node).backgroundColor;
  const isTintedLabel = !colour.endsWith(", 0)") && node.offsetHeight <= TALLEST_LABEL;
  return (colour.startsWith("rgb(") || isTintedLabel) && Boolean(node.textContent.trim());
}
