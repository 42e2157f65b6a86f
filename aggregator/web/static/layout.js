// Sites repel each other and links pull them together. The same graph always looks the same.
const STEPS = 260;
const SPACING = 70;
const GOLDEN_ANGLE = 2.39996;

export function layOut(nodes, edges, aspect) {
  nodes.forEach((node, i) => {
    node.x = SPACING * Math.sqrt(i) * Math.cos(i * GOLDEN_ANGLE);
    node.y = SPACING * Math.sqrt(i) * Math.sin(i * GOLDEN_ANGLE);
  });
  for (let step = 0; step < STEPS; step++) {
    for (const node of nodes) {
      node.dx = (-node.x * 0.5) / aspect;
      node.dy = -node.y * 0.5 * aspect;
    }
    for (let i = 0; i < nodes.length; i++) {
      for (let j = 0; j < i; j++) pull(nodes[i], nodes[j], repulsion);
    }
    for (const { from, to } of edges) pull(from, to, attraction);
    const stride = SPACING * (1 - step / STEPS) ** 2;
    for (const node of nodes) {
      const share = Math.min(1, stride / (Math.hypot(node.dx, node.dy) || 1));
      node.x += node.dx * share;
      node.y += node.dy * share;
    }
  }
}

const repulsion = (distance) => -(SPACING ** 2) / distance;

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
