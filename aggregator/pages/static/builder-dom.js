// What the builder's parts share for drawing. Text always goes in as text.
export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const COLOURS = ["#cf4a2e", "#2a6fc4", "#2c8748", "#c48a00", "#8250c8", "#0b8f9c", "#cb438f"];
export const colour = (index) => COLOURS[index % COLOURS.length];

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const fromTemplate = (id) => $(`template#${id}`).content.firstElementChild.cloneNode(true);

// A phrase in the page's language, with its {places} filled.
export const say = (key, values = {}) =>
  $(`#phrases [data-key=${key}]`).textContent.replace(/\{(\w+)\}/g, (_, name) => values[name]);

// Sets a box's value, unless the user has typed in it since it was last set to that.
export function fill(input, value) {
  if (input.defaultValue !== String(value)) input.value = input.defaultValue = value;
}

// Replaces a list of controls, and keeps the focus at its place among them.
export function redraw(list, items) {
  const place = $$("button", list).indexOf(document.activeElement);
  list.replaceChildren(...items);
  $$("button", list)[place]?.focus();
}

// A finding or an error. Only a doubt has `wrong: false`.
export function note({ error, detail, wrong }) {
  const className = wrong === false ? "note" : "note problem";
  return element("p", { className }, error, ...(detail ? [element("small", {}, detail)] : []));
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(form.elements);
  });
}
