// Does for the copy of a page what its scripts would have: shows its content, and closes what is in the way.
// It only sets attributes. The copy has the rules for them.
const MARKS = ["data-unfolded", "data-revealed", "data-dismissed", "data-unpinned", "data-cover"];
const DIALOG_NAME = /cookie|consent|gdpr|modal|dialog|pop-?up|backdrop|preloader/i;
const MAIN_SHARE = 0.3; // of the page's text
const LEAST_ROWS = 3;
const LARGEST_ICON = 80;
const SAMPLES = [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95];

export const styleOf = (node, part) => node.ownerDocument.defaultView.getComputedStyle(node, part);
export const isSeen = (node) => node.checkVisibility({ opacityProperty: true, visibilityProperty: true });

const textLength = (node) => node.textContent.replace(/\s+/g, "").length;
const likeness = (node) => `${node.localName}.${node.classList[0] ?? `in ${node.parentElement?.className}`}`;
const floats = (node) => ["absolute", "fixed"].includes(styleOf(node).position);
const isDialog = (node) => node.matches("[role$=dialog]") || (floats(node) && DIALOG_NAME.test(`${node.id} ${node.className}`));

export function uncover(copy) {
  const nodes = [...copy.querySelectorAll("[data-n]:not([data-path])")];
  const mark = (name, marked) => marked.forEach((node) => node.setAttribute(name, ""));
  for (const node of nodes) for (const name of MARKS) node.removeAttribute(name);
  const dialogs = nodes.filter((node) => isDialog(node) && !node.querySelector("main"));
  mark("data-dismissed", dialogs);
  const content = nodes.filter((node) => !node.closest("[data-dismissed]"));
  const outermost = dialogs.filter((node) => !node.parentElement?.closest("[data-dismissed]"));
  const allText = outermost.reduce((rest, node) => rest - textLength(node), textLength(copy.body));
  const isMain = (node) => node.matches("html, body, main") || textLength(node) > MAIN_SHARE * allText;

  // What is hidden within something hidden shows only once that does. Each round is one layout.
  for (let hidden; (hidden = awaitingScript(content, isMain)).length; ) {
    mark("data-unfolded", hidden.filter((node) => styleOf(node).display === "none"));
    mark("data-revealed", hidden);
  }
  const floating = content.filter((node) => node.checkVisibility() && floats(node));
  mark("data-dismissed", floating.filter((node) => fillsScreen(node) && coversContent(node)));
  mark("data-unpinned", floating.filter(isBar));
  mark("data-cover", floating.filter(isCover));
}

// Where a like element is shown, as the badge of the one card that is sold out, hiding is meant.
function awaitingScript(nodes, isMain) {
  const seen = new Set(nodes.filter(isSeen));
  const shownKinds = new Set([...seen].filter((node) => !node.hasAttribute("data-revealed")).map(likeness));
  return nodes.filter((node) => {
    if (seen.has(node) || node.hasAttribute("data-revealed")) return false;
    const { display } = styleOf(node);
    const parent = node.parentElement;
    if (display === "contents" || (parent && !seen.has(parent) && styleOf(parent).display !== "contents")) return false;
    if (node.matches("img")) return display !== "none" || ![...parent.querySelectorAll("img")].some((other) => seen.has(other));
    if (node.closest("nav, [role=navigation], [role=menu]")) return false;
    if (node.classList.length && shownKinds.has(likeness(node))) return false;
    return isMain(node) || (!floats(node) && (display !== "none" || isRow(node, seen)));
  });
}

function isRow(node, seen) {
  const siblings = node.parentElement.children;
  if (siblings.length < LEAST_ROWS) return false;
  let count = 0;
  for (const other of siblings) {
    if (likeness(other) !== likeness(node)) continue;
    if (seen.has(other)) return false;
    if (++count === LEAST_ROWS) return true;
  }
  return false;
}

function fillsScreen(node) {
  const { innerWidth, innerHeight } = node.ownerDocument.defaultView;
  const { width, height } = node.getBoundingClientRect();
  return width > 0.9 * innerWidth && height > 0.9 * innerHeight;
}

// Unlike a background, or a frame that the content itself is in.
function coversContent(node) {
  const copy = node.ownerDocument;
  const { innerWidth, innerHeight } = copy.defaultView;
  const isContent = (other) => !other.contains(node) && !node.contains(other) && other.textContent.trim();
  return SAMPLES.some((x) => SAMPLES.some((y) => {
    const stack = copy.elementsFromPoint(x * innerWidth, y * innerHeight);
    return stack.includes(node) && stack.slice(stack.indexOf(node)).some(isContent);
  }));
}

// A banner or a box that stays on the screen. In the flow it covers nothing, and can still be picked.
function isBar(node) {
  const isColumn = node.offsetHeight > 0.8 * node.ownerDocument.defaultView.innerHeight;
  return styleOf(node).position === "fixed" && (node.matches("body") || !isColumn);
}

// It shows nothing of its own, as a link that is stretched over a card.
function isCover(node) {
  if (node.matches("img") || node.querySelector("img")) return false;
  if (Math.max(node.offsetWidth, node.offsetHeight) <= LARGEST_ICON) return false;
  const hasOwnText = (one) => [...one.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  const isLegible = (one) => {
    const { fontSize, textIndent, color } = styleOf(one);
    return one.offsetWidth > 1 && parseFloat(fontSize) > 0 && parseFloat(textIndent) > -999 && !/^rgba.*, 0\)$/.test(color);
  };
  return ![node, ...node.querySelectorAll("*")].some((one) => hasOwnText(one) && isLegible(one));
}
