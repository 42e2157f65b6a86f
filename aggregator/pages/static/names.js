// The names under the map's dots. `nodes` are in order of nearness, the centre first.
import { overlap, part } from "./layout.js";

const HEIGHT = 20;
const WIDEST = 180;
const MOST_FILLED = 0.5;  // of the frame, by dots and the room kept for names

export function measureNames(nodes, frameWidth) {
  const widest = Math.min(WIDEST, frameWidth / 3);
  const measure = () => {
    for (const node of nodes) node.labelWidth = node.label.firstChild.getComputedTextLength();
  };
  measure();
  for (const { label, labelWidth } of nodes.filter((node) => node.labelWidth > widest)) {
    const letters = [...label.textContent];
    const kept = Math.floor((letters.length * widest) / labelWidth) - 1;
    label.firstChild.textContent = `${letters.slice(0, kept).join("").trimEnd()}…`;
  }
  measure();
}

// Shifts each node's `place` until the nearest have room for their names.
export function makeRoomForNames(nodes, width, height) {
  const dotArea = (radius) => 4 * (radius + 1) ** 2;
  let spare = nodes.reduce((left, { radius }) => left - dotArea(radius), width * height * MOST_FILLED);
  const boxes = nodes.map(({ place: { x, y }, radius, labelWidth }) => {
    const [w, h] = [Math.max(radius, labelWidth / 2) + 4, radius + HEIGHT / 2 + 2];
    spare -= 4 * w * h - dotArea(radius);
    if (spare < 0) return { x, y, w: radius + 1, h: radius + 1, drop: 0 };
    return { x, y: y + HEIGHT / 2, w, h, drop: HEIGHT / 2 };
  });
  part(boxes, width, height);
  boxes.forEach(({ x, y, drop }, i) => Object.assign(nodes[i].place, { x, y: y - drop }));
}

// Only the centre's name and the chosen one may cover a dot, or be cut by the frame.
export function showNamesThatFit(nodes, chosen, { clientWidth: width, clientHeight: height }) {
  const dots = nodes.map(({ left, top, radius }) => ({ x: left, y: top, w: radius, h: radius }));
  const names = [];
  for (const node of new Set([chosen ?? nodes[0], ...nodes])) {
    const half = node.labelWidth / 2 + 2;
    const inFrame = Math.min(width - half, Math.max(half, node.left));
    const x = Math.min(node.left + half, Math.max(node.left - half, inFrame));
    const box = { x, y: node.top + node.radius + HEIGHT / 2 + 1, w: half, h: HEIGHT / 2 - 1 };
    const covers = (other) => overlap(box, other);
    const isClear = box.y + box.h <= height && !dots.some(covers);
    const fits = (isClear || node === nodes[0] || node === chosen) && !names.some(covers);
    node.label.setAttribute("transform", `translate(${box.x} ${box.y + 4})`);
    node.label.classList.toggle("crowded", !fits);
    if (fits) names.push(box);
  }
}
