// @ts-nocheck
// Where each arrow and its label go: the cheapest path along the grid, around boxes and labels.

/** Right, down, left and up. */
const HEADINGS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
/** In cells of detour. */
const COSTS = {
  bend: 5,
  nearBox: 1.5,
  crossing: 6,
  sharing: 25,
  text: 40,
  offCentre: 4,
  cramped: 20,
  nearLabel: 8,
};
const [TEXT, BORDER, NEAR_BOX, ACROSS, UPRIGHT, NEAR_LABEL] = [1, 2, 4, 8, 16, 32];
/** A label within this distance of another arrow could be read as that arrow's. */
const LABEL_CLEARANCE = CELL;

/** A binary heap that yields the entry with the lowest `rank`. */
class Heap {
  entries = [];

  push(entry) {
    let at = this.entries.length;
    for (let up; at > 0 && this.entries[(up = (at - 1) >> 1)].rank > entry.rank; at = up) {
      this.entries[at] = this.entries[up];
    }
    this.entries[at] = entry;
  }

  pop() {
    const { entries } = this;
    const [top, last] = [entries[0], entries.pop()];
    let at = 0;
    for (let down = 1; down < entries.length; at = down, down = 2 * at + 1) {
      if (entries[down + 1]?.rank < entries[down].rank) down++;
      if (entries[down].rank >= last.rank) break;
      entries[at] = entries[down];
    }
    if (entries.length) entries[at] = last;
    return top;
  }
}

class Router {
  constructor(boxes) {
    this.columns = boxes[0].w / CELL + 1;
    this.rows = boxes[0].h / CELL + 1;
    /** For each point of the grid, the innermost state that covers it, and what is drawn on it. */
    this.owners = new Uint16Array(this.columns * this.rows);
    this.flags = new Uint8Array(this.owners.length);
    for (const box of boxes) this.addBox(box);
  }

  /** Calls `visit` with each point of the grid in a rectangle that has been grown by `margin`. */
  cover({ x, y, w, h }, margin, visit) {
    const [left, top] = [x, y].map((edge) => Math.max(0, Math.ceil((edge - margin) / CELL)));
    const right = Math.min(this.columns - 1, (x + w + margin) / CELL);
    const bottom = Math.min(this.rows - 1, (y + h + margin) / CELL);
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) visit(row * this.columns + column);
    }
  }

  addBox(box) {
    const { x, y, w, h } = box;
    this.cover(box, 0, (point) => (this.owners[point] = box.state.id));
    for (const side of [
      { x, y, w, h: 0 },
      { x, y: y + h, w, h: 0 },
      { x, y, w: 0, h },
      { x: x + w, y, w: 0, h },
    ]) {
      this.cover(side, CELL, (point) => (this.flags[point] |= NEAR_BOX));
      this.cover(side, 0, (point) => (this.flags[point] |= BORDER));
    }
    const heading = box.children.length ? { x, y, ...box.heading } : box;
    this.cover(heading, -1, (point) => (this.flags[point] |= TEXT));
  }

  /** The points on the border of `box`, each with the heading that leaves it and a cost. */
  ports(box, around) {
    const [left, top, width, height] = [box.x, box.y, box.w, box.h].map((length) => length / CELL);
    const ports = [];
    const add = (column, row, heading, along, length) => {
      const point = row * this.columns + column;
      // Between a parent's border and its children, only an upright stretch has room for a label.
      const isCramped = box === around && heading % 2 === 0;
      const offCentre = box === around ? 0 : Math.abs(along / length - 0.5) * COSTS.offCentre;
      ports.push({
        point,
        heading,
        cost: offCentre + (isCramped ? COSTS.cramped : 0) + this.toll(point, heading),
      });
    };
    for (let along = 1; along < width; along++) {
      add(left + along, top, 3, along, width);
      add(left + along, top + height, 1, along, width);
    }
    for (let along = 1; along < height; along++) {
      add(left, top + along, 2, along, height);
      add(left + width, top + along, 0, along, height);
    }
    return ports;
  }

  toll(point, heading) {
    const flags = this.flags[point];
    const [along, across] = heading % 2 ? [UPRIGHT, ACROSS] : [ACROSS, UPRIGHT];
    return (
      (flags & TEXT ? COSTS.text : 0) +
      (flags & along ? COSTS.sharing : 0) +
      (flags & (across | BORDER) ? COSTS.crossing : 0) +
      (flags & NEAR_BOX ? COSTS.nearBox : 0) +
      (flags & NEAR_LABEL ? COSTS.nearLabel : 0)
    );
  }

  /** A* search from the border of one box to that of the other, through their ancestors only. */
  route({ from, to, around }) {
    const outside = ancestry(around).length - 1;
    const between = [from, to].flatMap((end) => ancestry(end).slice(outside, -1));
    const open = new Set(between.map((box) => box.state.id));
    const turnIf = (turns, heading) => (turns ? (heading + 2) % 4 : heading);
    const key = (point, heading) => point * 4 + heading;
    const goals = new Map(
      this.ports(to, around).map((port) => [
        key(port.point, turnIf(to !== around, port.heading)),
        port.cost,
      ]),
    );

    const [heap, seen] = [new Heap(), new Set()];
    const offer = (point, heading, cost, before, arrived) => {
      const [x, y] = this.position(point);
      const away = Math.max(to.x - x, 0, x - to.x - to.w) + Math.max(to.y - y, 0, y - to.y - to.h);
      heap.push({ point, heading, cost, before, arrived, rank: cost + away / CELL });
    };
    for (const port of this.ports(from, around))
      offer(port.point, turnIf(from === around, port.heading), port.cost);

    for (;;) {
      const node = heap.pop();
      if (node.arrived) return this.claim(node);
      if (seen.has(key(node.point, node.heading))) continue;
      seen.add(key(node.point, node.heading));
      for (const turn of node.before ? [0, 1, 3] : [0]) {
        const heading = (node.heading + turn) % 4;
        const [right, down] = HEADINGS[heading];
        const point = node.point + right + down * this.columns;
        const cost = node.cost + 1 + (turn ? COSTS.bend : 0);
        if (goals.has(key(point, heading))) {
          // The arrow's tip needs a straight stretch.
          offer(
            point,
            heading,
            cost + goals.get(key(point, heading)) + (turn ? COSTS.text : 0),
            node,
            true,
          );
        } else if (open.has(this.owners[point]) && !this.isOnBorder(point, around)) {
          offer(point, heading, cost + this.toll(point, heading), node);
        }
      }
    }
  }

  position(point) {
    return [(point % this.columns) * CELL, Math.floor(point / this.columns) * CELL];
  }

  isOnBorder(point, box) {
    return this.owners[point] === box.state.id && this.flags[point] & BORDER;
  }

  /** Marks the path that ends in `last` as taken, and returns its points. */
  claim(last) {
    const path = [];
    for (let node = last; node; node = node.before) {
      this.flags[node.point] |= node.heading % 2 ? UPRIGHT : ACROSS;
      path.push(this.position(node.point));
    }
    return path.reverse();
  }

  /** The spot beside `path` where `label` hides least, and of those the nearest to the middle. */
  labelSpot(path, { w, h }) {
    const ownPoints = new Set(path.map(([x, y]) => (y / CELL) * this.columns + x / CELL));
    const spots = path.flatMap(([x, y], index) => {
      const isUpright = x === (path[index + 1] ?? path[index - 1])[0];
      const corners = isUpright
        ? [
            [x + 3, y - h / 2],
            [x - w - 3, y - h / 2],
          ]
        : [
            [x - w / 2, y - h - 2],
            [x - w / 2, y + 2],
          ];
      return corners.map(([x, y]) => {
        const spot = { x, y, w, h, cost: Math.abs(index - (path.length - 1) / 2) * 0.1 };
        this.cover(spot, 1, (point) => {
          const flags = this.flags[point];
          spot.cost +=
            (flags & TEXT ? 10 : 0) +
            (flags & (ACROSS | UPRIGHT) ? 3 : 0) +
            (flags & BORDER ? 2 : 0);
        });
        this.cover(spot, LABEL_CLEARANCE, (point) => {
          if (this.flags[point] & (ACROSS | UPRIGHT) && !ownPoints.has(point)) spot.cost += 1;
        });
        if (x < 0 || x + w > this.columns * CELL) spot.cost += 20;
        return spot;
      });
    });
    return least(spots, (spot) => spot.cost);
  }
}

/** Gives each arrow a `path` and a `spot` for its label. Short arrows choose first. */
function routeArrows({ boxes, arrows }, withLabels) {
  const router = new Router(boxes);
  const gap = (a, b, start, size) =>
    Math.max(0, a[start] - b[start] - b[size], b[start] - a[start] - a[size]);
  const length = ({ from, to, around }) =>
    from === around || to === around ? 1e9 : gap(from, to, "x", "w") + gap(from, to, "y", "h");
  for (const arrow of arrows.toSorted((a, b) => length(a) - length(b))) {
    arrow.path = router.route(arrow);
    arrow.spot = router.labelSpot(arrow.path, arrow.label);
    if (!withLabels) continue;
    router.cover(arrow.spot, 1, (point) => (router.flags[point] |= TEXT));
    router.cover(arrow.spot, LABEL_CLEARANCE, (point) => (router.flags[point] |= NEAR_LABEL));
  }
}
