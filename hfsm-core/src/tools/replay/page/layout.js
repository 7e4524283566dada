// @ts-nocheck
// Where each state's box goes. Children snake through rows in document order, so that neighbours in
// the source are neighbours on screen; of the shapes that gives, the one that fills the window wins.

/** Every box lies on a grid of this pitch, along which the edges are routed. */
const CELL = 8;
const FONTS = {
  leaf: "13px system-ui, sans-serif",
  parent: "600 13px system-ui, sans-serif",
  label: "11px system-ui, sans-serif",
};
const LINE_HEIGHT = 13;
/** The ratios of width to height for which each parent keeps its best arrangement. */
const ASPECTS = [0.25, 0.4, 0.6, 0.8, 1, 1.3, 1.6, 2, 2.7, 3.5, 5, 8, 14];

const snap = (length) => Math.ceil(length / CELL) * CELL;
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);
const least = (items, cost) =>
  items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

const ruler = document.createElement("canvas").getContext("2d");
function textWidth(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** `text` on one line, cut to a length that fits in a box. The tooltip has the whole. */
function caption(text) {
  const signs = [...text.replace(/\n/g, "↵")];
  return signs.length > 48 ? `${signs.slice(0, 47).join("")}…` : signs.join("");
}

/** A label on one line, or on the two that make it narrowest. */
function wrap(text) {
  const words = caption(text).split(" ");
  const breaks = words.map((_, at) => [words.slice(0, at).join(" "), words.slice(at).join(" ")]);
  const width = (lines) => largest(lines, (line) => textWidth(line, FONTS.label));
  const lines = (width(breaks[0]) < 76 ? breaks[0] : least(breaks, width)).filter(Boolean);
  return { lines, w: width(lines) + 6, h: lines.length * LINE_HEIGHT + 1 };
}

function ancestry(box) {
  const chain = [];
  for (; box; box = box.parent) chain.unshift(box);
  return chain;
}

/**
 * Returns a box for each state, the root first, and an arrow for each target of an edge.
 * @type {(run: Run, view: DOMRect, withLabels: boolean) => {boxes: Box[], arrows: Arrow[]}}
 */
function layOut(run, view, withLabels) {
  const boxes = [];
  for (const state of run.states) {
    const parent = boxes[state.parent?.id];
    boxes.push({
      state,
      parent,
      children: [],
      notes: [],
      links: [],
      rank: parent?.children.length,
    });
    parent?.children.push(boxes.at(-1));
  }
  const arrows = run.edges.flatMap((edge, id) => connect(boxes, edge, id));
  for (const box of boxes.toReversed()) {
    measureHeading(box, withLabels);
    box.shapes = box.children.length ? arrangements(box, withLabels) : [box.heading];
  }
  const shrinkage = ({ w, h, strain }) => Math.max(w / view.width, h / view.height, 0.8) * strain;
  place(boxes[0], least(boxes[0].shapes, shrinkage), 0, 0);
  return { boxes, arrows };
}

/** An edge with nowhere to point becomes a note in its box. Others link two children of one parent. */
function connect(boxes, edge, id) {
  const from = boxes[edge.source];
  if (edge.isDefault && !from.state.isHistory) return [];
  if (edge.targets.length === 0) from.notes.push({ id, text: caption(edge.text) });
  return edge.targets.flatMap((target) => {
    const to = boxes[target];
    if (to === from) {
      from.notes.push({ id, text: `↻ ${caption(edge.text)}` });
      return [];
    }
    const [up, down] = [ancestry(from), ancestry(to)];
    const depth = up.findLastIndex((box, index) => box === down[index]);
    const arrow = { id, edge, from, to, around: up[depth], label: wrap(edge.text) };
    arrow.around.links.push({
      ends: [up[depth + 1]?.rank, down[depth + 1]?.rank],
      label: arrow.label,
    });
    return [arrow];
  });
}

function measureHeading(box, withLabels) {
  const { state, notes } = box;
  const sign = { shallow_history: "H · ", deep_history: "H* · " }[state.kind] ?? "";
  box.title = state.parent ? sign + caption(state.name) : notes.length ? "any state" : "";
  box.font = box.children.length ? FONTS.parent : FONTS.leaf;
  const width = Math.max(
    textWidth(box.title, box.font),
    largest(notes, (note) => textWidth(note.text, FONTS.label)),
  );
  const isRoomy = withLabels && box.children.length === 0;
  box.titleHeight = (isRoomy ? 4 : state.parent || box.title ? 3 : 0) * CELL;
  const w = snap(Math.max(width + (isRoomy ? 18 : 12), 48));
  box.heading = { w, h: box.titleHeight + notes.length * 2 * CELL, strain: 1 };
}

/** The ways to fill `box` that are worth offering to its parent. */
function arrangements(box, withLabels) {
  const count = box.children.length;
  const rowCounts = Array.from({ length: Math.min(count, 24) }, (_, index) => index + 1);
  const columnCounts = new Set([1, ...rowCounts.map((rows) => Math.ceil(count / rows))]);
  columnCounts.add(Math.ceil(Math.sqrt(count / 2)));
  const gaps = gapsOf(box, withLabels);
  const shapes = ASPECTS.flatMap((aspect) => {
    const parts = box.children.map((child) => bestFor(child.shapes, aspect));
    return [...columnCounts].map((columns) => arrange(box, parts, columns, gaps));
  });
  return [...new Set(ASPECTS.map((aspect) => bestFor(shapes, aspect)))];
}

function bestFor(shapes, aspect) {
  return least(
    shapes,
    ({ w, h, strain }) => (Math.max(w / aspect, h) + Math.sqrt((w * h) / aspect)) * strain,
  );
}

/** The room that the edges and labels inside `box` need: after each child, between rows, and around. */
function gapsOf(box, withLabels) {
  const base = box.links.length ? (withLabels ? 5 : 3) * CELL : 2 * CELL;
  const after = box.children.map(() => base);
  let detours = 0;
  for (const {
    ends: [a, b],
    label,
  } of box.links) {
    if (Math.abs(a - b) !== 1) detours++;
    else if (withLabels)
      after[Math.min(a, b)] = Math.max(after[Math.min(a, b)], snap(label.w + 22));
  }
  const spare = Math.min(Math.ceil(detours / 3), 4) * CELL;
  const labelled = withLabels && box.links.length > 0;
  return {
    after,
    rows: base + (labelled ? CELL + spare : 0),
    around: 2 * CELL + (detours && withLabels ? CELL + spare : 0),
    narrowest: labelled ? snap(2 * largest(box.links, (link) => link.label.w) + 16) : 0,
    // A label needs a stretch of edge, which one from the border to a child has only if it is given.
    below: labelled && box.links.some((link) => link.ends.includes(undefined)) ? 3 * CELL : 0,
  };
}

function arrange(box, parts, columns, gaps) {
  const rows = [];
  for (let first = 0; first < parts.length; first += columns) {
    const members = parts.slice(first, first + columns);
    const gapAfter = (index) => (index < members.length - 1 ? gaps.after[first + index] : 0);
    const w = members.reduce((sum, part, index) => sum + part.w + gapAfter(index), 0);
    rows.push({ members, gapAfter, w, h: largest(members, (part) => part.h) });
  }
  const inner = Math.max(
    largest(rows, (row) => row.w),
    rows.length > 1 ? gaps.narrowest : 0,
  );

  const spots = [];
  let y = box.heading.h + gaps.around - (box.titleHeight ? CELL : 0);
  rows.forEach(({ members, gapAfter, w, h }, row) => {
    const backwards = row % 2 === 1 && box.links.length > 0;
    const spread = members.length === columns && columns > 1 ? (inner - w) / (columns - 1) : 0;
    let x = columns === 1 ? (inner - w) / 2 : 0;
    members.forEach((shape, index) => {
      const left = gaps.around + (backwards ? inner - x - shape.w : x);
      spots.push({ shape, x: snap(left), y: y + snap((h - shape.h) / 2) });
      x += shape.w + gapAfter(index) + spread;
    });
    y += h + gaps.rows;
  });

  // Edges between children that are not next to each other make a picture harder to read.
  const cell = (rank) => {
    const [row, column] = [Math.floor(rank / columns), rank % columns];
    return [row, row % 2 ? columns - 1 - column : column];
  };
  const far = box.links.filter(({ ends }) => {
    const [[row, column], [otherRow, otherColumn]] = ends.map(cell);
    return Math.abs(row - otherRow) + Math.abs(column - otherColumn) > 1;
  });
  return {
    w: Math.max(inner + 2 * gaps.around, box.heading.w + CELL),
    h: y - gaps.rows + gaps.around + gaps.below,
    strain: 1 + (0.2 * far.length) / (box.links.length || 1),
    spots,
  };
}

function place(box, shape, x, y) {
  Object.assign(box, { x, y, w: shape.w, h: shape.h });
  shape.spots?.forEach((spot, rank) =>
    place(box.children[rank], spot.shape, x + spot.x, y + spot.y),
  );
}
