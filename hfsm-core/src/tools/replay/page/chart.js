// The chart as SVG, and the highlights of each step.

/**
 * What `layout.js` and `routes.js` compute.
 * @typedef {[number, number]} Point
 * @typedef {{x: number, y: number, w: number, h: number}} Rectangle
 * @typedef {Rectangle & {state: State, parent?: Box, children: Box[], title: string, font: string,
 *   titleHeight: number, heading: {w: number}, notes: {id: number, text: string}[]}} Box
 * @typedef {{id: number, edge: Edge, from: Box, to: Box, path: Point[], spot: Rectangle, label: {lines: string[]}}} Arrow
 */

/**
 * Returns SVG path data for `path`, with rounded corners. It ends early to leave room for the tip.
 * @param {Point[]} path
 */
function createPathData(path) {
  /** @type {(a: Point, b: Point) => number[]} */
  const getMidpoint = (a, b) => a.map((value, axis) => (value + b[axis]) / 2);
  const corners = path.slice(1, -1).map((point, index) => {
    const [before, after] = [path[index], path[index + 2]];
    if (before[0] === after[0] || before[1] === after[1]) return "";
    return `L${getMidpoint(point, before)}Q${point} ${getMidpoint(point, after)}`;
  });
  const [penultimate, last] = path.slice(-2);
  return `M${path[0]}${corners.join("")}L${getMidpoint(last, penultimate)}`;
}

class ChartView {
  element = getElement("chart", SVGSVGElement);
  viewport = new Viewport(this.element);
  /** @type {Box[]} */ boxes = [];
  /** @type {SVGElement[]} */ stateElements = [];
  /** @type {SVGElement[][]} */ edgeElements = [];
  /** @type {[SVGElement, string][]} */ highlights = [];

  /** @param {(stateId: number) => void} onPick */
  constructor(onPick) {
    this.onPick = onPick;
  }

  /**
   * @param {Run} run
   * @param {boolean} hasLabels
   */
  draw(run, hasLabels) {
    const layout = layOut(run, this.element.getBoundingClientRect(), hasLabels);
    routeArrows(layout, hasLabels);
    this.element.replaceChildren();
    this.element.classList.toggle("bare", !hasLabels);
    this.edgeElements = run.edges.map(() => []);
    const defaults = new Set(
      run.states.flatMap((state) => (state.isHistory ? [] : state.defaults)),
    );
    this.stateElements = layout.boxes.map((box) => this.drawBox(box, defaults.has(box.state.id)));
    for (const arrow of layout.arrows) this.drawArrow(arrow);
    const hasFrame = layout.arrows.some(({ from }) => !from.parent);
    this.stateElements[0].classList.toggle("frameless", !hasFrame);

    // The new layout moves every box, so a zoomed view follows the state that was at its centre.
    const anchorName = this.findCentralLeaf()?.state.name;
    this.boxes = layout.boxes;
    this.viewport.setContent(this.boxes[0], hasFrame ? 16 : 0);
    const anchor = this.boxes.find((box) => box.state.name === anchorName);
    if (anchor && !this.viewport.isFitted) this.viewport.centreOn(anchor);
    else this.viewport.fit();
  }

  /** @returns {Box | undefined} */
  findCentralLeaf() {
    const leaves = this.boxes.filter((box) => box.children.length === 0);
    /** @param {Box} box */
    const getDistance = ({ x, y, w, h }) =>
      Math.hypot(x + w / 2 - this.viewport.centreX, y + h / 2 - this.viewport.centreY);
    return leaves.length ? least(leaves, getDistance) : undefined;
  }

  /**
   * @param {Box} box
   * @param {boolean} isDefault
   */
  drawBox(box, isDefault) {
    const { state, x, y, w, h } = box;
    const isParent = box.children.length > 0;
    const group = appendSvg(this.element, "g", { class: "state" });
    group.classList.toggle("parent", isParent);
    group.classList.toggle("region", state.isRegion);
    appendSvg(group, "rect", { x, y, width: w, height: h, rx: state.isHistory ? 16 : 7 });
    appendSvg(group, "title", {}, state.name);
    if (state.kind === "final") {
      const inner = { x: x + 3, y: y + 3, width: w - 6, height: h - 6 };
      appendSvg(group, "rect", { class: "inner", ...inner, rx: 4 });
    }
    if (isDefault) appendSvg(group, "circle", { class: "start", cx: x + 2, cy: y + 2, r: 4 });
    appendSvg(group, "circle", { class: "badge", cx: x + w - 2, cy: y + 2, r: 5 });

    const align = { x: x + (isParent ? 11 : w / 2), "text-anchor": isParent ? "start" : "middle" };
    const top = y + (isParent ? 14 : box.titleHeight / 2);
    appendSvg(group, "text", { ...align, y: top, style: `font: ${box.font}` }, box.title);
    box.notes.forEach(({ id, text }, index) => {
      const note = appendSvg(group, "g", { class: "edge" });
      const position = { ...align, y: top + 16 + index * 2 * CELL };
      appendSvg(note, "text", { ...position, style: `font: ${FONTS.label}` }, text);
      appendSvg(note, "circle", { class: "badge", cx: x, cy: position.y, r: 4 });
      this.edgeElements[id].push(note);
    });

    // Only the title of a parent is clickable, because its area is also the chart's background.
    const [width, height] = isParent ? [box.heading.w + CELL, box.titleHeight] : [w, h];
    if (state.parent) {
      const d = `M${x} ${y}h${width}v${height}H${x}z`;
      appendSvg(group, "path", { class: "target", d }).addEventListener("click", () => {
        if (this.viewport.dragDistance < MAX_CLICK_DISTANCE) this.onPick(state.id);
      });
    }
    return group;
  }

  /** @param {Arrow} arrow */
  drawArrow({ id, edge, from, to, path, spot, label }) {
    const isDashed = edge.isHook || edge.isPush;
    const group = appendSvg(this.element, "g", { class: isDashed ? "edge dashed" : "edge" });
    appendSvg(group, "title", {}, `${from.state.name} → ${to.state.name}: ${edge.text}`);
    for (const name of ["reach", "wire"]) {
      appendSvg(group, "path", { class: name, d: createPathData(path) });
    }
    const [[fromX, fromY], [x, y]] = path.slice(-2);
    const degrees = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
    const transform = `translate(${x} ${y}) rotate(${degrees})`;
    appendSvg(group, "path", { class: "tip", d: "M0 0L-8 -3.5V3.5Z", transform });
    appendSvg(group, "circle", { class: "badge", cx: path[0][0], cy: path[0][1], r: 5 });

    const style = { style: `font: ${FONTS.label}`, "text-anchor": "middle" };
    const tag = appendSvg(group, "g", { class: "label", ...style });
    appendSvg(tag, "rect", { x: spot.x, y: spot.y, width: spot.w, height: spot.h, rx: 3 });
    label.lines.forEach((line, index) => {
      const position = { x: spot.x + spot.w / 2, y: spot.y + (index + 0.5) * LINE_HEIGHT };
      appendSvg(tag, "text", position, line);
    });
    this.edgeElements[id].push(group);
  }

  /**
   * @param {Run} run
   * @param {number} step
   */
  show(run, step) {
    /** @type {[SVGElement, string][]} */
    const highlights = [];
    /** @type {(line: Line, className: string) => void} */
    const highlightEdge = (line, className) => {
      for (const element of this.edgeElements[this.findEdge(run, line)] ?? []) {
        highlights.push([element, className]);
      }
    };
    for (const { id, presence } of run.states.slice(1)) {
      const value = presence.at(step);
      if (value === "active" || value === "suspended") {
        highlights.push([this.stateElements[id], value]);
      }
    }
    for (const line of run.getLines(run.switchSteps[lastAtMost(run.switchSteps, step)])) {
      if (line.kind === "switch") highlightEdge(line, "latest");
    }
    for (const line of run.getLines(step)) {
      const { kind, state = 0 } = line;
      if (kind === "exited" && run.states[state].presence.at(step) === "absent") {
        highlights.push([this.stateElements[state], "left"]);
      } else if (kind === "vetoed") {
        highlights.push([this.stateElements[state], "refuser"]);
        highlightEdge(line, "refused");
      } else if (kind === "switch" || kind === "took" || kind === "acted") {
        highlightEdge(line, "taken");
      }
    }
    for (const [element, className] of this.highlights) element.classList.remove(className);
    for (const [element, className] of highlights) element.classList.add(className);
    this.highlights = highlights;
  }

  /**
   * Returns the edge of `line` or, if a hook requested the switch, the edge that declares it, or -1.
   * @param {Run} run
   * @param {Line} line
   */
  findEdge(run, { edge, state = 0, to }) {
    /** @type {Box[]} */
    const ancestors = ancestry(this.boxes[state]);
    /** @param {Edge} edge */
    const declaresSwitch = ({ isHook, source, targets }) =>
      isHook && targets[0] === to && ancestors.includes(this.boxes[source]);
    return edge ?? run.edges.findIndex(declaresSwitch);
  }

  /**
   * Gives `className` to exactly these states and edges.
   * @param {string} className
   * @param {number[]} stateIds
   * @param {number[]} edgeIds
   */
  mark(className, stateIds, edgeIds = []) {
    for (const element of this.element.querySelectorAll(`.${className}`)) {
      element.classList.remove(className);
    }
    const states = stateIds.map((id) => this.stateElements[id]);
    const edges = edgeIds.flatMap((id) => this.edgeElements[id]);
    for (const element of [...states, ...edges]) element.classList.add(className);
  }
}
