// Draws the map. Zooming moves the sites apart, while dots and names keep their size.
import { steer } from "./gestures.js";
import { extent, layOut } from "./layout.js";
import { makeRoomForNames, measureNames, showNamesThatFit } from "./names.js";

const PHONE = "(max-width: 34rem), (max-height: 30rem)";
const PHONE_NODES = 25;

const svg = document.getElementById("map");
const details = document.getElementById("details");
const view = { x: 0, y: 0, scale: 1 };
let selected = null;  // by a tap
let highlighted = null;

// Nearest first.
const labels = svg.querySelectorAll(".label");
const nodes = [...svg.querySelectorAll(".node")].map((element, i) => ({
  element,
  label: labels[i],
  neighbours: new Set(),
}));
const [centre] = nodes;
const byDomain = new Map(nodes.map((node) => [node.element.dataset.domain, node]));
const edges = [];
for (const [from, to] of JSON.parse(svg.dataset.links)) {
  join(byDomain.get(from), byDomain.get(to), "link");
}
for (const domain of JSON.parse(svg.dataset.similar)) join(centre, byDomain.get(domain), "similar");

function join(from, to, kind) {
  if (from.neighbours.has(to)) return;
  from.neighbours.add(to);
  to.neighbours.add(from);
  const element = document.createElementNS(svg.namespaceURI, "line");
  element.classList.add(kind);
  element.classList.toggle("central", from === centre || to === centre);
  document.getElementById("edges").append(element);
  edges.push({ from, to, element });
}

function prepare() {
  const spacing = Math.sqrt((svg.clientWidth * svg.clientHeight) / nodes.length);
  const dotSize = Math.min(1.3, Math.max(0.45, spacing / 70));
  svg.classList.toggle("dense", spacing < 50);
  measureNames(nodes, svg.clientWidth);
  for (const node of nodes) {
    const size = node === centre ? 15 : Math.min(13, 5 + 1.6 * Math.sqrt(node.neighbours.size));
    node.radius = size * dotSize;
    node.element.querySelector("circle").setAttribute("r", node.radius);
    node.label.setAttribute("href", node.element.getAttribute("href"));
    for (const element of [node.element, node.label]) {
      element.addEventListener("pointerenter", ({ pointerType }) => {
        if (pointerType === "mouse") highlight(node);
      });
      element.addEventListener("pointerleave", () => highlight(selected));
    }
  }
}

// Spreads the layout over the frame.
function place() {
  const { clientWidth: width, clientHeight: height } = svg;
  const [across, down] = [extent(nodes, "x"), extent(nodes, "y")];
  const scale = Math.min(2.5, room().width / across.size, room().height / down.size);
  for (const node of nodes) {
    node.place = {
      x: width / 2 + (node.x - across.middle) * scale,
      y: height / 2 + (node.y - down.middle) * scale,
    };
  }
  makeRoomForNames(nodes, width, height);
}

const room = () => ({ width: svg.clientWidth * 0.85, height: svg.clientHeight * 0.85 });

function draw() {
  for (const node of nodes) {
    node.left = view.x + node.place.x * view.scale;
    node.top = view.y + node.place.y * view.scale;
    node.element.setAttribute("transform", `translate(${node.left} ${node.top})`);
  }
  for (const { from, to, element } of edges) {
    const ends = { x1: from.left, y1: from.top, x2: to.left, y2: to.top };
    for (const name in ends) element.setAttribute(name, ends[name]);
  }
  showNamesThatFit(nodes, highlighted, svg);
}

function highlight(chosen) {
  highlighted = chosen;
  svg.classList.toggle("choosing", Boolean(chosen));
  for (const node of nodes) {
    const isNear = node === chosen || node.neighbours.has(chosen);
    node.element.classList.toggle("near", isNear);
    node.label.classList.toggle("near", isNear);
    node.element.classList.toggle("selected", node === selected);
  }
  for (const { from, to, element } of edges) {
    element.classList.toggle("near", from === chosen || to === chosen);
  }
  describe(chosen ?? centre);
  showNamesThatFit(nodes, chosen, svg);
}

function describe(node) {
  const [lines, button] = details.children;
  const { domain, keywords } = node.element.dataset;
  [node.element.getAttribute("aria-label"), domain, keywords].forEach((text, i) => {
    lines.children[i].textContent = text;
  });
  details.classList.toggle("centre", node === centre);
  button.href = node.element.getAttribute("href");
  button.hidden = node !== selected;
}

const nodeOf = (target) =>
  nodes.find(({ element, label }) => element.contains(target) || label.contains(target)) ?? null;

// A finger can't point first, so only a second tap follows the link.
function tap(click) {
  const node = nodeOf(click.target);
  if (node === selected) return;
  click.preventDefault();
  selected = node;
  highlight(node);
}

function pan(dx, dy) {
  view.x += dx;
  view.y += dy;
  draw();
}

function zoom(factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) {
  const change = Math.min(12, Math.max(0.05, view.scale * factor)) / view.scale;
  view.scale *= change;
  pan((view.x - x) * (change - 1), (view.y - y) * (change - 1));
}

function fit() {
  Object.assign(view, { x: 0, y: 0, scale: 1 });
  draw();
}

function follow({ target }) {
  if (!target.matches(".node:focus-visible")) return;
  const node = nodeOf(target);
  highlight(node);
  const { clientWidth: width, clientHeight: height } = svg;
  if (node.left < 0 || node.left > width || node.top < 0 || node.top > height) {
    pan(width / 2 - node.left, height / 2 - node.top);
  }
}

function start() {
  prepare();
  layOut(nodes, edges, room().width / room().height);
  describe(centre);
  new ResizeObserver(() => {
    place();
    fit();
    svg.classList.add("ready");
  }).observe(svg);
  steer(svg, { pan, zoom, fit, tap });
  // On the parent, since browsers make any SVG element with a focus listener a tab stop.
  svg.parentElement.addEventListener("focusin", follow);
  svg.parentElement.addEventListener("focusout", () => highlight(selected));
}

// A smaller map is asked for, and not cut here, so that its colours and counts stay true.
const address = new URL(location);
if (matchMedia(PHONE).matches && nodes.length > PHONE_NODES && !address.searchParams.has("nodes")) {
  address.searchParams.set("nodes", PHONE_NODES);
  location.replace(address);
} else {
  start();
}
