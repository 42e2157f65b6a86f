// The list of fields, each with its controls and with what is wrong with it.
import { $, $$, colour, fill, fromTemplate, note, say } from "./builder-dom.js";
import { edit, onChange, shownLevel, state, update } from "./builder-state.js";

const list = $("#fields");
const itemOf = (name) => [...list.children].find((item) => item.dataset.name === name);

export function focusField(name) {
  const input = itemOf(name)?.querySelector(".field-name");
  input?.focus();
  input?.select();
}

function newItem(name) {
  const item = fromTemplate("field");
  const control = (role) => $(`.field-${role}`, item);
  // The name is read when the edit's turn comes, since a rename may be ahead of it.
  const named = (change) => () => ({ name: item.dataset.name, ...change });
  const change = (wanted, then) => edit(item, named(wanted), then);
  item.dataset.name = name;
  control("name").onchange = ({ target }) => {
    const to = target.value.trim();
    change({ op: "rename", to }, () => (item.dataset.name = to));
  };
  control("type").onchange = ({ target }) => change({ op: "retype", type: target.value });
  control("all").onchange = ({ target }) => change({ op: "retype", all: target.checked });
  control("remove").onclick = () => change({ op: "remove" }, () => list.focus());
  control("up").onclick = () => change({ op: "move", to: Number(item.dataset.place) - 1 });
  control("down").onclick = () => change({ op: "move", to: Number(item.dataset.place) + 1 });
  control("repick").onclick = () =>
    update({ aim: { hint: say("repick", { name: item.dataset.name }), edit: named({ op: "repick" }) } });
  control("more").onclick = ({ target }) => {
    control("options").hidden = !control("options").hidden;
    target.ariaExpanded = !control("options").hidden;
  };
  return item;
}

function drawItem(item, field, index, fields) {
  const control = (role) => $(`.field-${role}`, item);
  const peers = fields.filter(({ of }) => of === field.of);
  const { problem, view } = state;
  const problems = view.findings.filter((finding) => finding.field === field.name);
  if (problem && (problem.place === item || (problem.place === "click" && problem.field === field.name))) problems.unshift(problem);
  item.dataset.place = peers.indexOf(field);
  item.ariaLabel = field.name;
  item.style.setProperty("--mark", colour(index));
  fill(control("name"), field.name);
  control("name").ariaInvalid = problems.some(({ wrong }) => wrong !== false) ? "true" : null;
  control("selector").textContent = field.selector ?? "";
  control("up").disabled = field === peers[0];
  control("down").disabled = field === peers.at(-1);
  control("notes").replaceChildren(...problems.map(note));
  if (state.pending) return; // what the user has just chosen is still on its way
  const isRefused = problem?.place === item;
  if (!isRefused && control("name") !== document.activeElement) control("name").value = field.name;
  control("type").value = field.type ?? "text";
  control("all").checked = field.list;
}

$("#clear").onclick = () => edit("click", { op: "clear" });

let drawnDraft = null;

onChange(() => {
  if (!state.view) return;
  if (drawnDraft !== state.draft.id) list.replaceChildren();
  drawnDraft = state.draft.id;
  const { fields, rows } = shownLevel();
  const focused = document.activeElement;
  // Items are kept from one view to the next, with their focus and what is being typed in them.
  const items = fields.map(({ name }) => itemOf(name) ?? newItem(name));
  for (const item of $$(":scope > li", list)) if (!items.includes(item)) item.remove();
  items.forEach((item, index) => {
    if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null);
    drawItem(item, fields[index], index, fields);
  });
  if (list.contains(focused) && focused !== document.activeElement) focused.focus();
  $("#no-fields").hidden = fields.length > 0;
  $("#clear").hidden = !fields.length && !rows;
});
