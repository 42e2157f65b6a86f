// Draws the map. Zooming moves the sites apart, while dots and names keep their size.
import { steer } from "./gestures.js";
import { layOut } from "./layout.js";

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
  showNamesThatFit();
}

function showNamesThatFit() {
  const taken = nodes.map(({ left, top, radius }) => ({ x: left, y: top, w: radius, h: radius }));
  for (const node of byImportance) {
    const box = { x: node.left, y: node.top + node.radius + 11, w: node.labelWidth / 2 + 2, h: 8 };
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

function fit() {
  const extent = (axis) => {
    const places = nodes.map((node) => node[axis]);
    const [least, most] = [Math.min(...places), Math.max(...places)];
    return [most - least || 1, (least + most) / 2];
  };
  const [[width, x], [height, y]] = [extent("x"), extent("y")];
  view.scale = Math.min(2.5, (svg.clientWidth * 0.8) / width, (svg.clientHeight - 90) / height);
  view.x = svg.clientWidth / 2 - x * view.scale;
  view.y = svg.clientHeight / 2 - y * view.scale - 6;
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

layOut(nodes, edges, Math.sqrt(svg.clientWidth / svg.clientHeight));
steer(svg, { pan, zoom, fit });
fit();
new ResizeObserver(fit).observe(svg);
svg.classList.add("ready");
