// A key presses a button of the current candidate. The address says which is current at first.
const cards = [...document.querySelectorAll(".candidate")];
const STEPS = { j: 1, k: -1 };
let current = 0;

function choose(place) {
  current = Math.max(0, Math.min(place, cards.length - 1));
  cards.forEach((card, index) => card.classList.toggle("current", index === current));
}

function moveTo(place) {
  choose(place);
  cards[current]?.focus({ preventScroll: true });
  cards[current]?.scrollIntoView({ block: "nearest" });
}

cards.forEach((card, place) => card.addEventListener("focusin", () => choose(place)));
addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key in STEPS) {
    moveTo(current + STEPS[key]);
  } else if (/^[a-z]$/.test(key) && !event.repeat) {
    document.querySelector(`:is(.current, .done) [aria-keyshortcuts=${key}]`)?.click();
  }
});
moveTo(Number.parseInt(new URLSearchParams(location.search).get("at")) || 0);
