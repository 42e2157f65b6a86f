// Keywords: words or numbers that take turns in a part of the address.
import { $, element, fromTemplate, onSubmit } from "./builder-dom.js";
import { edit, onChange, remember, state } from "./builder-state.js";

const RANGE = /^(\d+)\s*\.\.\s*(\d+)$/;

// Values that were numbers in the plan, `before`, stay numbers.
function parse(text, before = []) {
  const [, from, to] = text.trim().match(RANGE) ?? [];
  if (from) return { from: Number(from), to: Number(to) };
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  return lines.map((line) => before.find((value) => String(value) === line) ?? line);
}

function keywordItem({ name, values }) {
  const item = fromTemplate("keyword");
  const box = $("textarea", item);
  $("b", item).textContent = box.ariaLabel = name;
  box.defaultValue = Array.isArray(values) ? values.join("\n") : `${values.from}..${values.to}`;
  box.onchange = () => {
    const typed = parse(box.value, Array.isArray(values) ? values : []);
    const step = Array.isArray(typed) ? undefined : values.step;
    edit("keywords", { op: "keywords", name, values: step ? { ...typed, step } : typed });
  };
  $("button", item).onclick = () => edit("keywords", { op: "drop_keywords", name });
  return item;
}

onSubmit($("#add-keywords"), ({ slot, column, words }) => {
  const change = { op: "keywords", slot: slot.value, name: column.value.trim(), values: parse(words.value) };
  edit("keywords", change, () => {
    $("#add-keywords").reset();
    remember({ typed: "" });
  });
});

const wordsBox = $("#add-keywords").elements.words;
wordsBox.oninput = () => remember({ typed: wordsBox.value });

onChange(() => {
  const typed = state.draft?.typed ?? "";
  if (wordsBox.value === typed) return;
  wordsBox.value = typed;
  if (typed) $("#keywords").open = true;
});

let drawn = "";

onChange(() => {
  if (!state.view) return;
  const { keywords, slots } = state.view;
  const wanted = JSON.stringify([keywords, slots]);
  if (wanted === drawn) return; // the boxes keep what is being typed
  drawn = wanted;
  if (keywords.length) $("#keywords").open = true;
  $("#keywords ul").replaceChildren(...keywords.map(keywordItem));
  $("#add-keywords").hidden = !slots.length;
  $("#no-slots").hidden = slots.length + keywords.length > 0;
  // The last part of an address is the likeliest to be a search.
  const options = slots.map(({ slot, label, value }, index) =>
    element("option", { value: slot, defaultSelected: index === slots.length - 1 }, label === value ? label : `${label}: ${value}`));
  $("#add-keywords").elements.slot.replaceChildren(...options);
});
