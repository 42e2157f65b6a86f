// The builder keeps only what was clicked. The server turns that into a plan and a preview.
import { $, mark, showFields, showRows, showTracks } from "./builder-view.js";

let clicks = null; // null while an existing plan is shown
let mode = "fields";
let plan = "";
let latestRequest = 0;
let pendingCount = 0;

async function ask(action, body = {}) {
  const response = await fetch(`/api/builder/${action}`, { method: "POST", body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// A handler whose failure is shown to the user.
const attempt = (work) => async (event) => {
  event?.preventDefault();
  $("#problem").hidden = $("#exists").hidden = true;
  document.body.ariaBusy = ++pendingCount > 0;
  try {
    await work(event);
  } catch (error) {
    $("#problem").textContent = error.message;
    $("#problem").hidden = false;
  } finally {
    document.body.ariaBusy = --pendingCount > 0;
  }
};

// Some sites hide their content until a script shows it.
function applyStyles() {
  for (const frame of document.querySelectorAll("iframe")) {
    const sheet = frame.contentDocument.querySelector("style");
    if (sheet) sheet.disabled = !$("#styled").checked;
  }
}

function load(frame, page, onClick) {
  return new Promise((resolve) => {
    frame.onload = () => {
      frame.contentDocument.addEventListener("click", attempt(({ target }) => {
        const node = target.closest("[data-n]:not(html, body)");
        return node && clicks && onClick(node);
      }));
      applyStyles();
      resolve();
    };
    frame.contentWindow.location.replace(`/builder/pages/${page}`);
  });
}

function setMode(chosen) {
  mode = chosen;
  const inside = mode === "link" && Boolean(clicks?.details);
  for (const button of document.querySelectorAll("[data-mode]")) {
    button.ariaPressed = button.dataset.mode === mode;
    if (button.dataset.mode === mode) $("#hint").textContent = button.dataset[inside ? "inside" : "hint"];
  }
  $("#list").hidden = inside;
  $("#detail").hidden = !inside;
}

function setPlan(text) {
  $("#json").textContent = plan = text;
  $("#save").disabled = $("#run").disabled = !text;
}

async function refresh() {
  const request = ++latestRequest;
  setPlan("");
  $("#details").hidden = !clicks.details;
  $("#next").hidden = clicks.next === null;
  if (clicks.details) mark($("#detail"), clicks.details.fields.map((field) => [field.node]));
  if (!clicks.fields.length) {
    mark($("#list"), []);
    return showRows([], 0);
  }
  const found = await ask("preview", clicks).catch((error) => {
    if (request === latestRequest) throw error;
  });
  if (request !== latestRequest) return;
  mark($("#list"), [...found.tracks[0].fields, found.next], found.tracks[0].nodes);
  $("#next small").textContent = found.next_url;
  showRows(found.rows, found.count);
  setPlan(found.plan);
}

function addField(list, fields, node) {
  const isLink = Boolean(node.closest("a[href]"));
  const kinds = [node.matches("img") ? "image" : "text", ...(isLink ? ["link"] : [])];
  if (isLink && kinds[0] === "text" && !node.textContent.trim()) kinds.reverse();
  const number = Number(node.dataset.n);
  // A second click on a link takes its address.
  const kind = kinds.find((one) => !fields.some((field) => field.node === number && field.kind === one));
  if (!kind) return;
  const taken = [...clicks.fields, ...(clicks.details?.fields ?? [])].map((field) => field.name);
  let name = kind;
  for (let count = 2; taken.includes(name); count++) name = `${kind}${count}`;
  fields.push({ name, node: number, kind, kinds });
  showFields(list, fields, attempt(refresh));
  list.lastElementChild.firstElementChild.focus({ preventScroll: true });
  list.lastElementChild.firstElementChild.select();
  return refresh();
}

async function clickInList(node) {
  if (mode === "fields") return addField($("#fields"), clicks.fields, node);
  const link = Number((node.closest("a[href]") ?? node).dataset.n);
  if (mode === "next") {
    await ask("preview", { ...clicks, next: link }); // refuses what is not a link
    clicks.next = link;
    setMode("fields");
  } else {
    const { page } = await ask("follow", { page: clicks.page, node: link });
    await load($("#detail"), page, (value) => addField($("#details ul"), clicks.details.fields, value));
    clicks.details = { page, link, fields: [] };
    $("#details ul").replaceChildren();
    setMode("link");
  }
  await refresh();
}

async function begin(opened, fresh) {
  latestRequest++;
  clicks = fresh;
  $("#open").elements.url.value = opened.url;
  $("#finish").elements.name.value = opened.name;
  $("#outcome").textContent = "";
  $("#fields").replaceChildren();
  $("#pointing").hidden = !fresh;
  $("#tracks").hidden = Boolean(fresh);
  setMode("fields");
  await load($("#list"), opened.page, clickInList);
  $("#welcome").hidden = true;
  $("#bench").hidden = false;
}

const finished = () => ({ name: $("#finish").elements.name.value, plan });

async function save(replace) {
  $("#outcome").textContent = "";
  try {
    const { path } = await ask("save", { ...finished(), replace });
    $("#outcome").textContent = `${$("#outcome").dataset.saved} ${path}`;
  } catch (error) {
    if (error.status !== 409) throw error;
    $("#exists").hidden = false;
  }
}

$("#open").onsubmit = attempt(async ({ target }) => {
  const opened = await ask("open", { url: target.elements.url.value });
  await begin(opened, { page: opened.page, fields: [], next: null, details: null });
  await refresh();
});
$("#open-plan").onsubmit = attempt(async ({ target }) => {
  const opened = await ask("open-plan", { name: target.elements.plan.value });
  await begin(opened, null);
  showTracks(opened.tracks);
  showRows(opened.rows, opened.count);
  setPlan(opened.plan);
});
for (const button of document.querySelectorAll("[data-mode]")) {
  button.onclick = () => setMode(button.dataset.mode);
}
for (const part of ["next", "details"]) {
  $(`#${part} button`).onclick = attempt(() => {
    clicks[part] = null;
    setMode("fields");
    return refresh();
  });
}
$("#finish").onsubmit = attempt(() => save(false));
$("#finish").oninput = () => ($("#exists").hidden = true); // the question was about another name
$("#exists button").onclick = attempt(() => save(true));
$("#styled").onchange = applyStyles;
$("#stop").onclick = attempt(() => ask("stop"));
$("#run").onclick = attempt(async () => {
  let printed = "";
  [$("#run").hidden, $("#stop").hidden] = [true, false];
  $("#outcome").textContent = $("#outcome").dataset.running;
  try {
    ({ printed } = await ask("run", finished()));
  } finally {
    [$("#run").hidden, $("#stop").hidden] = [false, true];
    $("#outcome").textContent = printed;
  }
});
