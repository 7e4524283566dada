// The visible part of the chart: fitting, zooming and panning.

/** In pixels per chart unit. A small chart is not enlarged beyond `MAX_FITTED_SCALE`. */
const [MAX_FITTED_SCALE, MAX_SCALE, LEGIBLE_SCALE] = [1.5, 5, 1];
/** A pointer that moves this many pixels drags, and does not click. */
const MAX_CLICK_DISTANCE = 4;

class Viewport {
  /** The view shows the whole chart, and continues to when the window is resized. */
  isFitted = true;
  centreX = 0;
  centreY = 0;
  scale = 1;
  /** The pixels that the pointer has moved since it was pressed. */
  dragDistance = 0;
  content = { w: 1, h: 1, margin: 0 };

  /** @param {SVGSVGElement} element */
  constructor(element) {
    this.element = element;
    element.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    element.addEventListener("pointerdown", () => (this.dragDistance = 0));
    element.addEventListener("pointermove", (event) => this.pan(event));
    new ResizeObserver(() => (this.isFitted ? this.fit() : this.apply())).observe(element);
  }

  /**
   * @param {Rectangle} rootBox
   * @param {number} margin
   */
  setContent({ w, h }, margin) {
    this.content = { w, h, margin };
  }

  getFittedScale() {
    const [{ w, h, margin }, { width, height }] = [
      this.content,
      this.element.getBoundingClientRect(),
    ];
    return Math.min(width / (w + margin), height / (h + margin), MAX_FITTED_SCALE) || 1;
  }

  fit() {
    this.isFitted = true;
    this.scale = this.getFittedScale();
    this.centreOn({ x: 0, y: 0, ...this.content });
  }

  /** @param {Rectangle} box */
  centreOn({ x, y, w, h }) {
    [this.centreX, this.centreY] = [x + w / 2, y + h / 2];
    this.apply();
  }

  /**
   * Brings `box` into view at a legible scale. Of a box that does not fit, it shows the title.
   * @param {Rectangle} box
   */
  reveal({ x, y, w, h }) {
    if (this.isFitted && this.scale >= LEGIBLE_SCALE) return;
    this.isFitted = false;
    this.scale = Math.max(this.scale, LEGIBLE_SCALE);
    const { width, height } = this.element.getBoundingClientRect();
    const share = 0.9 / this.scale;
    this.centreOn({ x, y, w: Math.min(w, width * share), h: Math.min(h, height * share) });
  }

  apply() {
    const bounds = this.element.getBoundingClientRect();
    const [width, height] = [bounds.width / this.scale, bounds.height / this.scale];
    const viewBox = [this.centreX - width / 2, this.centreY - height / 2, width, height];
    this.element.setAttribute("viewBox", viewBox.join(" "));
  }

  /**
   * Zooms around the pointer.
   * @param {WheelEvent} event
   */
  zoom(event) {
    event.preventDefault();
    const { x, y, width, height } = this.element.getBoundingClientRect();
    const factor = Math.exp(-event.deltaY / 500);
    const scale = clamp(this.scale * factor, this.getFittedScale() / 4, MAX_SCALE);
    const unitChange = 1 / this.scale - 1 / scale;
    this.centreX += (event.clientX - x - width / 2) * unitChange;
    this.centreY += (event.clientY - y - height / 2) * unitChange;
    [this.scale, this.isFitted] = [scale, false];
    this.apply();
  }

  /** @param {PointerEvent} event */
  pan({ buttons, movementX, movementY }) {
    if (!buttons) return;
    this.dragDistance += Math.abs(movementX) + Math.abs(movementY);
    if (this.dragDistance < MAX_CLICK_DISTANCE) return;
    this.centreX -= movementX / this.scale;
    this.centreY -= movementY / this.scale;
    this.isFitted = false;
    this.apply();
  }
}
