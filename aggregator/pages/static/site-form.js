// Says whether the texts on a site's page are saved, and asks before unsaved ones are left behind.
const form = document.getElementById("keep");
const signs = [...document.querySelectorAll("[data-fields]")];
const fieldsOf = (sign) => sign.dataset.fields.split(" ");
const seen = (name) => form.elements[`seen-${name}`].value;
const isEdited = (name) => form.elements[name].value !== seen(name);
let stored = null;
let isSent = false;

function stateOf(names) {
  if (names.some(isEdited)) return "edited";
  if (stored && names.some((name) => stored[name] !== seen(name))) return "outdated";
  return names.some(seen) ? "saved" : "empty";
}

function showStates() {
  for (const sign of signs) {
    const state = stateOf(fieldsOf(sign));
    for (const label of sign.children) label.hidden = label.className !== state;
  }
}

async function askWhatIsStored() {
  const response = await fetch(`/api${location.pathname}`).catch(() => null);
  if (response?.ok) stored = (await response.json()).own_words;
  showStates();
}

addEventListener("input", showStates);
addEventListener("focus", askWhatIsStored);
addEventListener("pageshow", () => {
  isSent = false;
  askWhatIsStored();
});
form.addEventListener("submit", () => (isSent = true));
addEventListener("beforeunload", (event) => {
  if (!isSent && signs.flatMap(fieldsOf).some(isEdited)) event.preventDefault();
});
