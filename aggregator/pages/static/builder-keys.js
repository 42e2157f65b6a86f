// The keyboard: undo and redo, and choosing a value on the copy of the page.
import { $$ } from "./builder-dom.js";
import { state, travel, update } from "./builder-state.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export function shortcuts(event) {
  const { target, key } = event;
  if (key === "Escape" && state.aim) update({ aim: null, problem: null });
  const isTyping = target.matches("input, textarea") && target.type !== "radio" && target.type !== "checkbox"
    && target.value !== target.defaultValue;
  if (!state.view || isTyping || !(event.ctrlKey || event.metaKey) || !/^[zy]$/i.test(key)) return;
  event.preventDefault();
  travel(event.shiftKey || key === "y" ? 1 : -1);
}

function isValue(node) {
  const hasText = [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  return (hasText || node.matches("img, [data-icon], [data-path]:not(:has([data-path]))")) && node.getClientRects().length > 0;
}

// Arrows go from value to value, and Enter picks one.
export function pickByKeys(page, pick) {
  page.addEventListener("keydown", (event) => {
    const current = page.activeElement.closest("[data-n]:not(html, body)");
    if (event.key === "Enter" && current) {
      event.preventDefault();
      pick(current, event);
    } else if (event.key in STEPS && !event.altKey) {
      event.preventDefault();
      const values = $$("body [data-n]", page).filter((node) => node === current || isValue(node));
      const next = current ? values[values.indexOf(current) + STEPS[event.key]]
        : values.find((node) => node.getBoundingClientRect().top >= 0);
      next?.setAttribute("tabindex", "-1");
      next?.style.setProperty("scroll-margin", "3rem");
      next?.focus();
    }
  });
  const sheet = new page.defaultView.CSSStyleSheet();
  sheet.replaceSync("html body [data-n]:focus-visible { outline: 3px solid #b8432a !important; outline-offset: 2px }");
  page.adoptedStyleSheets.push(sheet);
}
