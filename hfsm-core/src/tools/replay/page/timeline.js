// A lane for each region, on a canvas.

const [RULER_HEIGHT, MARKS_HEIGHT, LANE_HEIGHT] = [18, 16, 26];
/** The number of steps in view until the user zooms. */
const DEFAULT_SPAN = 2000;
/** Visits narrower than `MIN_VISIT_WIDTH` pixels are merged into columns of `MIXED_WIDTH` pixels. */
const [MIN_VISIT_WIDTH, MIXED_WIDTH] = [1.5, 8];
/** @type {Record<string, string | undefined>} */
const MARK_COLOURS = {
  switch: "switch",
  dropped: "ignored",
  ignored: "ignored",
  vetoed: "veto",
  failed: "veto",
};

/**
 * The hues of consecutive states are a golden angle apart, so that neighbours differ.
 * @param {number} stateId
 */
const getStateColour = (stateId) => `hsl(${(stateId * 137.508) % 360} 62% 80%)`;

class Timeline {
  canvas = getElement("timeline", HTMLCanvasElement);
  context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  /** @type {Lane[]} */ lanes = [];
  step = 0;
  /** The first step in view, and the one for which the canvas was drawn. */
  first = 0;
  drawnFirst = NaN;
  maxSpan = DEFAULT_SPAN;
  /** In pixels per step. */
  scale = 1;
  isScrubbing = false;

  /**
   * @param {Run} run
   * @param {(step: number) => void} onSeek
   */
  constructor(run, onSeek) {
    this.run = run;
    const { canvas } = this;
    canvas.addEventListener("lostpointercapture", () => (this.isScrubbing = false));
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.isScrubbing = true;
      onSeek(Math.floor(this.getStepAt(event.offsetX)));
    });
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      if (this.isScrubbing) onSeek(Math.floor(this.getStepAt(offsetX)));
      const lane = this.lanes[Math.floor((offsetY - RULER_HEIGHT - MARKS_HEIGHT) / LANE_HEIGHT)];
      const leaf = lane?.leaf.at(this.getStepAt(offsetX));
      canvas.title = leaf ? this.run.states[leaf].name : "";
    });
    /** @param {WheelEvent} event */
    const handleWheel = (event) => {
      event.preventDefault();
      this.first += (event.deltaX / canvas.clientWidth) * this.span;
      this.zoom(Math.exp(event.deltaY / 400), this.getStepAt(event.offsetX));
    };
    canvas.addEventListener("wheel", handleWheel, { passive: false });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** The number of steps in view. */
  get span() {
    return clamp(this.run.count, 1, this.maxSpan);
  }

  /** @param {Run} run */
  setRun(run) {
    this.first += this.run.forgotten.steps - run.forgotten.steps;
    [this.run, this.drawnFirst] = [run, NaN];
    // A lane that holds nothing but one parallel state would only repeat the lanes of its regions.
    this.lanes = run.lanes.filter(({ ownerId }) => {
      const { children } = run.states[ownerId];
      return children.length !== 1 || children[0].kind !== "parallel";
    });
    byId("lane-names").replaceChildren();
    for (const { ownerId } of this.lanes) {
      appendHtml(byId("lane-names"), "li", "", ownerId ? run.states[ownerId].name : "Machine");
    }
    this.canvas.style.height = `${RULER_HEIGHT + MARKS_HEIGHT + this.lanes.length * LANE_HEIGHT}px`;
  }

  /** @param {number} x */
  getStepAt(x) {
    return this.first + (x / this.canvas.clientWidth) * this.span;
  }

  /** @param {number} step */
  getX(step) {
    return (step - this.first) * this.scale;
  }

  /**
   * Shows `factor` times as many steps, and keeps the step `pivot` at its position.
   * @param {number} factor
   */
  zoom(factor, pivot = this.step + 0.5) {
    const previousSpan = this.span;
    this.maxSpan = Math.max(10, previousSpan * factor);
    this.first = pivot - ((pivot - this.first) * this.span) / previousSpan;
    this.draw();
  }

  /** @param {number} step */
  show(step) {
    this.step = step;
    const isOutOfView = step < this.first || step + 1 > this.first + this.span;
    // A drag past the edge scrolls along. Any other move out of view centres the step.
    if (this.isScrubbing) this.first = clamp(this.first, step + 1 - this.span, step);
    else if (isOutOfView) this.first = step - this.span / 2;
    this.first = clamp(this.first, 0, this.run.count - this.span);
    if (this.first === this.drawnFirst) this.moveCursor();
    else this.draw();
  }

  moveCursor() {
    const [cursor, x] = [byId("cursor"), this.getX(this.step + 0.5)];
    cursor.hidden = x < 0 || x > this.span * this.scale;
    cursor.style.translate = `${x}px`;
  }

  draw() {
    const { canvas, context } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: FONTS.label, textBaseline: "middle" });
    this.first = clamp(this.first, 0, this.run.count - this.span);
    this.scale = Math.max(1, width) / this.span;

    this.drawRuler();
    this.drawMarks();
    this.lanes.forEach((lane, index) =>
      this.drawLane(lane.leaf, RULER_HEIGHT + MARKS_HEIGHT + index * LANE_HEIGHT),
    );
    this.drawnFirst = this.first;
    this.moveCursor();
  }

  /**
   * Sets the fill to the style sheet's colour `--name`.
   * @param {string} name
   */
  setThemeFill(name) {
    this.canvas.style.color = `var(--${name})`;
    this.context.fillStyle = getComputedStyle(this.canvas).color;
  }

  drawRuler() {
    const { run, context } = this;
    const [first, last] = [this.first, this.first + this.span].map((at) => run.getTickNumber(at));
    const minStride = Math.max(1, ((last - first) * 90) / (this.span * this.scale));
    const power = 10 ** Math.floor(Math.log10(minStride));
    const stride = power * ([1, 2, 5].find((factor) => factor * power >= minStride) ?? 10);
    this.setThemeFill("faint");
    for (let tick = Math.ceil(first / stride) * stride; tick <= last; tick += stride) {
      const x = this.getX(run.tickSteps[tick - run.forgotten.ticks - 1] + 0.5);
      context.fillRect(x, 2, 1, RULER_HEIGHT - 4);
      context.fillText(`tick ${formatNumber(tick)}`, x + 4, 7);
    }
  }

  drawMarks() {
    this.run.marks.forEach((steps, severity) => {
      this.setThemeFill(MARK_COLOURS[NOTABLE[severity]] ?? "line");
      const height = severity > NOTABLE.indexOf("switch") ? 13 : 7;
      const [top, width] = [RULER_HEIGHT + MARKS_HEIGHT - 2 - height, clamp(this.scale, 1.5, 4)];
      let index = Math.max(0, lastAtMost(steps, this.first));
      while (steps[index] < this.first + this.span) {
        this.context.fillRect(this.getX(steps[index] + 0.5) - width / 2, top, width, height);
        // Other marks within the same pixel are skipped.
        index = Math.max(index + 1, lastAtMost(steps, steps[index] + 1 / this.scale));
      }
    });
  }

  /**
   * @param {Track<number>} leaves
   * @param {number} top
   */
  drawLane({ steps, values }, top) {
    const endStep = this.first + this.span;
    /** The total width of each state's visits in the mixed column so far. @type {Map<number, number>} */
    const widths = new Map();
    let columnLeft = 0;
    for (let index = lastAtMost(steps, this.first); steps[index] < endStep; index++) {
      const left = Math.max(0, this.getX(steps[index]));
      const right = this.getX(Math.min(steps[index + 1] ?? endStep, endStep));
      const isWide = right - left >= MIN_VISIT_WIDTH;
      if (isWide || left - columnLeft >= MIXED_WIDTH) {
        this.drawMixedColumn(widths, columnLeft, top);
        widths.clear();
        columnLeft = isWide ? right : left;
      }
      if (isWide) this.drawVisit(values[index], left, right - left, top);
      else widths.set(values[index], (widths.get(values[index]) ?? 0) + right - left);
    }
    this.drawMixedColumn(widths, columnLeft, top);
  }

  /**
   * Stacks the states of `widths`, each as high as its share of the column's steps.
   * @param {Map<number, number>} widths
   * @param {number} left
   * @param {number} top
   */
  drawMixedColumn(widths, left, top) {
    const columnWidth = widths.values().reduce((sum, width) => sum + width, 0);
    let y = top;
    for (const [stateId, width] of [...widths].sort(([a], [b]) => a - b)) {
      const height = ((LANE_HEIGHT - 3) * width) / columnWidth;
      this.context.fillStyle = getStateColour(stateId);
      // Whole pixels leave no translucent seams.
      const [x0, x1, y0, y1] = [left, left + columnWidth, y, y + height].map(Math.round);
      if (stateId !== 0) this.context.fillRect(x0, y0, x1 - x0, y1 - y0);
      y += height;
    }
  }

  /**
   * @param {number} stateId
   * @param {number} left
   * @param {number} width
   * @param {number} top
   */
  drawVisit(stateId, left, width, top) {
    if (stateId === 0) return;
    const { context } = this;
    context.fillStyle = getStateColour(stateId);
    context.fillRect(left, top, width > 5 ? width - 1 : Math.ceil(width), LANE_HEIGHT - 3);
    const name = width < 16 ? "" : caption(this.run.states[stateId].name);
    if (!name || (width < 34 && context.measureText(name).width + 7 > width)) return;
    context.save();
    context.clip(new Path2D(`M${left} ${top}h${width - 3}v${LANE_HEIGHT}H${left}z`));
    context.fillStyle = "#1d2635";
    context.fillText(name, left + 4, top + LANE_HEIGHT / 2 - 1);
    context.restore();
  }
}
