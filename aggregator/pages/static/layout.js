// Sites repel each other and links pull them together. The same graph always looks the same.
const STEPS = 260;
const SPACING = 70;
const CENTRE_ROOM = 4;
const MOST_STRETCH = 2;
const GOLDEN_ANGLE = 2.39996;
const PARTING_STEPS = 400;
const PARTING_STRIDE = 3;
const PARTING_TWIST = 0.5;  // radians, so that a box caught between two others slides out

export function layOut(nodes, edges, aspect) {
  nodes.forEach((node, i) => {
    node.x = SPACING * Math.sqrt(i) * Math.cos(i * GOLDEN_ANGLE);
    node.y = SPACING * Math.sqrt(i) * Math.sin(i * GOLDEN_ANGLE);
  });
  for (let step = 0; step < STEPS; step++) {
    for (const node of nodes) {
      node.dx = (-node.x * 0.5) / Math.sqrt(aspect);
      node.dy = -node.y * 0.5 * Math.sqrt(aspect);
    }
    for (let i = 0; i < nodes.length; i++) {
      for (let j = 0; j < i; j++) pull(nodes[i], nodes[j], j ? repulsion : centreRepulsion);
    }
    for (const { from, to } of edges) pull(from, to, attraction);
    const stride = SPACING * (1 - step / STEPS) ** 2;
    for (const node of nodes.slice(1)) {  // the centre stays in the middle
      const share = Math.min(1, stride / (Math.hypot(node.dx, node.dy) || 1));
      node.x += node.dx * share;
      node.y += node.dy * share;
    }
  }
  stretch(nodes, aspect);
}

// Towards the shape of the frame, which leaves more room for names.
function stretch(nodes, aspect) {
  const wanted = (aspect * extent(nodes, "y").size) / extent(nodes, "x").size;
  const factor = Math.min(MOST_STRETCH, Math.max(1 / MOST_STRETCH, wanted));
  for (const node of nodes) node.x *= factor;
}

export function extent(nodes, axis) {
  const places = nodes.map((node) => node[axis]);
  const [least, most] = [Math.min(...places), Math.max(...places)];
  return { size: most - least || 1, middle: (least + most) / 2 };
}

// Moves boxes, each with a middle `x, y` and half sizes `w, h`, apart and into the frame.
// The first gives way to none.
export function part(boxes, width, height) {
  for (let step = 0, isTight = true; isTight && step < PARTING_STEPS; step++) {
    isTight = false;
    for (let i = 0; i < boxes.length; i++) {
      for (let j = 0; j < i; j++) {
        if (overlap(boxes[i], boxes[j])) {
          push(boxes[i], boxes[j], j ? area(boxes[j]) / (area(boxes[i]) + area(boxes[j])) : 1);
          isTight = true;
        }
      }
    }
    for (const box of boxes) {
      const x = Math.min(width - box.w, Math.max(box.w, box.x));
      const y = Math.min(height - box.h, Math.max(box.h, box.y));
      isTight ||= x !== box.x || y !== box.y;
      Object.assign(box, { x, y });
    }
  }
}

export const overlap = (a, b) => Math.abs(a.x - b.x) < a.w + b.w && Math.abs(a.y - b.y) < a.h + b.h;

const area = ({ w, h }) => w * h;

// In short strides, or boxes would leap over each other and lose their place in the layout.
function push(a, b, share) {
  const angle = Math.atan2((a.y - b.y) / (a.h + b.h), (a.x - b.x) / (a.w + b.w)) + PARTING_TWIST;
  const [x, y] = [PARTING_STRIDE * Math.cos(angle), PARTING_STRIDE * Math.sin(angle)];
  a.x += x * share;
  a.y += y * share;
  b.x -= x * (1 - share);
  b.y -= y * (1 - share);
}

const repulsion = (distance) => -(SPACING ** 2) / distance;
const centreRepulsion = (distance) => CENTRE_ROOM * repulsion(distance);

// Weaker between well-linked sites, or they would end in one lump.
const attraction = (distance, a, b) =>
  distance ** 2 / SPACING / Math.min(a.neighbours.size, b.neighbours.size);

function pull(a, b, force) {
  const x = b.x - a.x;
  const y = b.y - a.y;
  const distance = Math.sqrt(x * x + y * y) || 0.1;
  const share = force(distance, a, b) / distance;
  a.dx += x * share;
  a.dy += y * share;
  b.dx -= x * share;
  b.dy -= y * share;
}
