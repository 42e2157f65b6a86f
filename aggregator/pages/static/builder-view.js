// Drawing the builder: the marks on the shown page, the table, and the list of fields.
export const $ = (selector) => document.querySelector(selector);

const COLOURS = ["#cf4a2e", "#2a6fc4", "#2c8748", "#c48a00", "#8250c8", "#0b8f9c", "#cb438f"];
const colour = (index) => COLOURS[index % COLOURS.length];

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// `groups` and `rows` hold the numbers of elements. Each group gets a colour.
export function mark(frame, groups, rows = []) {
  const nodes = new Map();
  for (const node of frame.contentDocument.querySelectorAll("[data-n]")) {
    node.removeAttribute("data-mark");
    node.removeAttribute("data-row");
    nodes.set(Number(node.dataset.n), node);
  }
  for (const number of rows) nodes.get(number)?.setAttribute("data-row", "");
  groups.forEach((numbers, index) => {
    for (const node of numbers.map((number) => nodes.get(number))) {
      node?.setAttribute("data-mark", "");
      node?.style.setProperty("--mark", colour(index));
    }
  });
}

export function showRows(pairs, count) {
  const rows = pairs.map((row) => new Map(row));
  const names = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const text = (value) => (value && typeof value === "object" ? JSON.stringify(value) : value ?? "");
  const line = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, text(cell))));
  $("#count").textContent = count;
  $("thead").replaceChildren(line("th", names));
  $("tbody").replaceChildren(...rows.map((row) => line("td", names.map((name) => row.get(name)))));
}

export function showFields(list, fields, changed) {
  list.replaceChildren(...fields.map((field, index) => {
    const item = $("#field").content.firstElementChild.cloneNode(true);
    const [name, kind, remove] = item.children;
    item.style.setProperty("--mark", colour(index));
    for (const option of [...kind.options]) if (!field.kinds.includes(option.value)) option.remove();
    name.value = field.name;
    kind.value = field.kind;
    name.oninput = kind.onchange = () => {
      Object.assign(field, { name: name.value, kind: kind.value });
      changed();
    };
    remove.onclick = () => {
      fields.splice(index, 1);
      showFields(list, fields, changed);
      changed();
    };
    return item;
  }));
}

export function showTracks(tracks) {
  const buttons = tracks.map((track) => {
    const button = element("button", element("code", track.label), element("b", track.count));
    button.title = track.path;
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      if (track.fields.length) mark($("#list"), track.fields, track.nodes);
      else mark($("#list"), [track.nodes]);
      $("#list").contentDocument.querySelector("[data-mark]")?.scrollIntoView({ block: "nearest" });
    };
    return button;
  });
  $("#tracks ul").replaceChildren(...buttons.map((button) => element("li", button)));
  buttons.at(-1)?.click();
}
