// The copy of the page: which level is shown, what is marked on it, and what a click on it does.
import { $, $$, colour, element, note, redraw, say } from "./builder-dom.js";
import { focusField } from "./builder-fields.js";
import { pickByKeys, shortcuts } from "./builder-keys.js";
import { edit, onChange, shownLevel, state, update } from "./builder-state.js";
import { linkOf, makePickable, setStyled } from "./picking.js";

const frame = $("#page");
let shownKey = null;
let shownTrack = null;
let drawnView = null;
let drawnAim = null;
let lostView = null;

async function pick(node, event) {
  const { aim, level } = state;
  const take = $("#take input:checked").value || undefined;
  const wantsLink = aim ? aim.wantsLink : take === "link";
  const number = Number(((wantsLink && linkOf(node)) || node).dataset.n);
  if (aim) {
    return edit("click", () => ({ ...aim.edit(), node: number }), (view) => {
      state.aim = null;
      if (aim.descends && view.levels[level + 1]) state.level = level + 1;
    });
  }
  const view = await edit("click", { op: "add", node: number, take });
  // Keys keep their place on the page, and a finger would bring up the keyboard.
  if (view?.field && event.pointerType === "mouse" && document.activeElement === frame) focusField(view.field);
}

// `groups` and `rows` hold the numbers of elements. Each group gets a colour.
function mark(groups, rows = []) {
  const nodes = new Map();
  for (const node of $$("[data-n]", frame.contentDocument)) {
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

function markLevel() {
  const { fields, rows, pager } = shownLevel();
  const last = state.level === 0 && !fields.length ? state.view.tracks.at(-1) : null;
  const track = state.view.tracks.find(({ path }) => path === shownTrack) ?? last;
  if (track && state.level === 0) mark([track.nodes]);
  else mark([...fields.map(({ nodes }) => nodes), pager?.nodes ?? []], rows?.nodes);
}

function scrollToMarks() {
  const first = $("[data-mark]", frame.contentDocument);
  const top = first?.getBoundingClientRect().top;
  if (top < 0 || top > frame.clientHeight * 0.7) frame.contentWindow.scrollBy(0, top - frame.clientHeight / 4);
}

frame.onload = () => {
  const page = frame.contentDocument;
  if (!page) {
    // The server has stopped, or has forgotten the page. The next view loads it again.
    lostView = state.view;
    return update();
  }
  if (!shownKey || !page.URL.endsWith(shownKey)) return;
  makePickable(page, pick);
  pickByKeys(page, pick);
  page.addEventListener("keydown", shortcuts);
  setStyled(page, $("#styled").checked);
  markLevel();
  scrollToMarks();
  frame.inert = false;
};

$("#styled").onchange = ({ target }) => setStyled(frame.contentDocument, target.checked);
$("#unaim").onclick = () => update({ aim: null, problem: null });

function levelButton(_, level) {
  const onclick = () => update({ level, aim: null, problem: null });
  const name = say(["list", "detail"][level] ?? "deeper", { number: level + 1 });
  return element("button", { onclick, ariaPressed: level === state.level }, name);
}

function trackButton({ path, label, count }) {
  const onclick = () => {
    shownTrack = path === shownTrack ? null : path;
    update({ level: 0 });
    scrollToMarks();
  };
  const properties = { onclick, title: path, ariaPressed: path === shownTrack };
  return element("button", properties, element("code", {}, label), element("small", {}, count));
}

onChange(() => {
  const { view, aim } = state;
  if (!view) return;
  if (view !== drawnView) shownTrack = null;
  if (aim && aim !== drawnAim) {
    frame.contentWindow.focus();
    $(".stage").scrollIntoView({ block: "nearest" });
  }
  [drawnView, drawnAim] = [view, aim];
  const key = view === lostView ? null : shownLevel().page;
  redraw($("#levels"), view.levels.map(levelButton));
  redraw($("#tracks"), view.tracks.map(trackButton));
  $("#levels").hidden = view.levels.length < 2;
  $("#take").hidden = Boolean(aim);
  $("#aim").hidden = !aim;
  $("#aim span").textContent = aim?.hint ?? "";
  frame.hidden = !key;
  $("#unshown").hidden = Boolean(key);
  $("#unshown div").replaceChildren(...(view.unshown ? [note(view.unshown)] : []));
  if (key === shownKey) return frame.inert || markLevel();
  shownKey = key;
  frame.inert = true; // a click on the old page would mean something else on the new one
  if (key) frame.contentWindow.location.replace(`/builder/pages/${key}`);
});
