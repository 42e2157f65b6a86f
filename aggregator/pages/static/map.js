// Draws the map. Zooming moves the sites apart, while dots and names keep their size.
import { steer } from "./gestures.js";
import { extent, layOut } from "./layout.js";

const svg = document.getElementById("map");
const details = document.getElementById("details");
const view = { x: 0, y: 0, scale: 1 };

const nodes = [...svg.querySelectorAll(".node")].map((element) => ({
  element,
  label: element.querySelector("text"),
  neighbours: new Set(),
}));
const byDomain = new Map(nodes.map((node) => [node.element.dataset.domain, node]));
const edges = [];
for (const [from, to] of JSON.parse(svg.dataset.links)) {
  join(byDomain.get(from), byDomain.get(to), "link");
}
for (const domain of JSON.parse(svg.dataset.similar)) join(nodes[0], byDomain.get(domain), "similar");

function join(from, to, kind) {
  if (from.neighbours.has(to)) return;
  from.neighbours.add(to);
  to.neighbours.add(from);
  const element = document.createElementNS(svg.namespaceURI, "line");
  element.classList.add(kind);
  document.getElementById("edges").append(element);
  edges.push({ from, to, element });
}

const dotSize = Math.min(1.3, Math.sqrt((svg.clientWidth * svg.clientHeight) / nodes.length) / 70);
for (const node of nodes) {
  const size = node === nodes[0] ? 15 : Math.min(13, 5 + 1.6 * Math.sqrt(node.neighbours.size));
  node.radius = size * dotSize;
  node.labelWidth = node.label.getComputedTextLength();
  node.label.setAttribute("y", node.radius + 15);
  node.element.querySelector("circle").setAttribute("r", node.radius);
  node.element.addEventListener("pointerenter", () => highlight(node));
  node.element.addEventListener("pointerleave", () => highlight(null));
}
// Last, so that no dot covers it.
const centreName = svg.appendChild(nodes[0].label);
centreName.id = "centre-name";
const byImportance = [nodes[0], ...nodes.slice(1).sort((a, b) => b.radius - a.radius)];

function draw() {
  for (const node of nodes) {
    node.left = view.x + node.x * view.scale;
    node.top = view.y + node.y * view.scale;
    node.element.setAttribute("transform", `translate(${node.left} ${node.top})`);
  }
  for (const { from, to, element } of edges) {
    const ends = { x1: from.left, y1: from.top, x2: to.left, y2: to.top };
    for (const name in ends) element.setAttribute(name, ends[name]);
  }
  centreName.setAttribute("transform", nodes[0].element.getAttribute("transform"));
  showNamesThatFit();
}

function showNamesThatFit() {
  const frameWidth = svg.clientWidth;
  const taken = nodes.map(({ left, top, radius }) => ({ x: left, y: top, w: radius, h: radius }));
  for (const node of byImportance) {
    const half = node.labelWidth / 2 + 4;
    const inFrame = Math.min(frameWidth - half, Math.max(half, node.left));
    const shift = Math.min(half, Math.max(-half, inFrame - node.left));
    node.label.setAttribute("x", shift);
    const box = { x: node.left + shift, y: node.top + node.radius + 11, w: half - 2, h: 8 };
    const overlaps = ({ x, y, w, h }) =>
      Math.abs(x - box.x) < w + box.w && Math.abs(y - box.y) < h + box.h;
    const fits = node === nodes[0] || !taken.some(overlaps);
    node.element.classList.toggle("crowded", !fits);
    if (fits) taken.push(box);
  }
}

function highlight(chosen) {
  svg.classList.toggle("choosing", Boolean(chosen));
  details.hidden = !chosen;
  for (const node of nodes) {
    node.element.classList.toggle("near", node === chosen || node.neighbours.has(chosen));
  }
  for (const { from, to, element } of edges) {
    element.classList.toggle("near", from === chosen || to === chosen);
  }
  if (chosen) {
    const { domain, keywords } = chosen.element.dataset;
    [chosen.element.getAttribute("aria-label"), domain, keywords].forEach((text, i) => {
      details.children[i].textContent = text;
    });
  }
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

const room = () => [svg.clientWidth * 0.78, svg.clientHeight - 90];

function fit() {
  const [x, y] = [extent(nodes, "x"), extent(nodes, "y")];
  const [width, height] = room();
  view.scale = Math.min(2.5, width / x.size, height / y.size);
  view.x = svg.clientWidth / 2 - x.middle * view.scale;
  view.y = svg.clientHeight / 2 - y.middle * view.scale;
  draw();
}

// On the parent, since browsers make any SVG element with a focus listener a tab stop.
svg.parentElement.addEventListener("focusin", ({ target }) => {
  const node = byDomain.get(target.dataset.domain) ?? null;
  highlight(node);
  const { clientWidth: width, clientHeight: height } = svg;
  if (node && (node.left < 0 || node.left > width || node.top < 0 || node.top > height)) {
    pan(width / 2 - node.left, height / 2 - node.top);
  }
});
svg.parentElement.addEventListener("focusout", () => highlight(null));

layOut(nodes, edges, room()[0] / room()[1]);
steer(svg, { pan, zoom, fit });
fit();
new ResizeObserver(fit).observe(svg);
svg.classList.add("ready");
