// What the plan gives: its rows, what looks wrong with them, and its text.
import { $, colour, element, note } from "./builder-dom.js";
import { onChange, shownLevel, state } from "./builder-state.js";

function cell(value) {
  const plain = (one) => (one && typeof one === "object" ? JSON.stringify(one) : String(one ?? ""));
  const text = Array.isArray(value) ? value.map(plain).join(", ") : plain(value);
  return element("td", { title: text }, text);
}

function heading(name) {
  const made = element("th", { scope: "col" }, name);
  const index = shownLevel().fields.findIndex((field) => field.name === name);
  if (index >= 0) made.style.setProperty("--mark", colour(index));
  return made;
}

let drawn = {};

onChange(() => {
  const { view, level } = state;
  if (!view || (drawn.view === view && drawn.level === level)) return;
  drawn = { view, level };
  const rows = view.rows.map((pairs) => new Map(pairs));
  const names = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  $("#count").textContent = view.count;
  $("#preview thead").replaceChildren(element("tr", {}, ...names.map(heading)));
  $("#preview tbody").replaceChildren(...rows.map((row) => element("tr", {}, ...names.map((name) => cell(row.get(name))))));
  // The others stand beside their fields.
  const general = view.findings.filter(({ field }) => !shownLevel().fields.some(({ name }) => name === field));
  $("#findings").replaceChildren(...general.map(note));
  $("#json").textContent = view.plan;
  $("#kept").hidden = !view.kept.length;
  $("#kept code").textContent = view.kept.join(", ");
});
