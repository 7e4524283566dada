// Holds the run and its current step, and connects the mouse and the keys to them.

/** A chart with more states than this begins without edge labels, which take most of the room. */
const MAX_LABELLED_STATES = 50;

/** It dispatches `seek` when the user moves the step, and `draw` when the chart has been drawn again. */
class Player extends EventTarget {
  step = 0;
  /** While playing, the id of the requested animation frame. @type {number | null} */
  frameId = null;
  labels = getElement("labels", HTMLInputElement);
  slider = getElement("position", HTMLInputElement);
  speed = getElement("speed", HTMLSelectElement);
  chart = new ChartView((stateId) => this.seekVisit(stateId));
  log = new Log((stepNumber) => this.seek(stepNumber - this.run.forgotten.steps));
  search = new StateSearch(
    () => this.run.states,
    (stateIds) => this.chart.mark("match", stateIds),
    (stateId) => {
      this.chart.viewport.reveal(this.chart.boxes[stateId]);
      this.seekVisit(stateId);
    },
  );

  /** @param {Run} run */
  constructor(run) {
    super();
    this.run = run;
    this.timeline = new Timeline(run, (step) => this.seek(step));
    this.bindControls();
    this.load(run, 0, true);
  }

  /**
   * Shows `run` at `step`. Unless `isNewChart`, it has the chart of the previous run.
   * @param {Run} run
   * @param {number} step
   * @param {boolean} isNewChart
   */
  load(run, step, isNewChart) {
    this.run = run;
    const stateCount = run.states.length - 1;
    document.title = byId("title").textContent = run.data.title;
    byId("summary").textContent =
      `${formatNumber(stateCount)} states · ${run.forgotten.steps ? "the last " : ""}` +
      `${formatNumber(run.count)} steps, ${formatNumber(run.tickSteps.length)} of them ticks`;
    this.slider.max = `${Math.max(0, run.count - 1)}`;
    this.timeline.setRun(run);
    if (isNewChart) {
      this.labels.checked = stateCount <= MAX_LABELLED_STATES;
      this.log.reset();
      this.drawChart();
    }
    this.show(step);
  }

  drawChart() {
    this.chart.draw(this.run, this.labels.checked);
    this.dispatchEvent(new Event("draw"));
  }

  /** @param {number} step */
  show(step) {
    this.step = clamp(step, 0, this.run.count - 1);
    this.slider.value = `${this.step}`;
    this.chart.show(this.run, this.step);
    this.log.show(this.run, this.step);
    this.timeline.show(this.step);
  }

  /** @param {number} step */
  seek(step) {
    this.pause();
    showMessage("");
    this.show(step);
    this.dispatchEvent(new Event("seek"));
  }

  /** @param {number[]} steps */
  seekNext(steps) {
    this.seek(steps[lastAtMost(steps, this.step) + 1] ?? this.run.count);
  }

  /** @param {number[]} steps */
  seekPrevious(steps) {
    this.seek(steps[lastAtMost(steps, this.step - 1)] ?? 0);
  }

  /**
   * Seeks the next step that enters or resumes the state, or else the first.
   * @param {number} stateId
   */
  seekVisit(stateId) {
    const { name, visits, presence, isHistory } = this.run.states[stateId];
    if (visits.length) this.seek(visits[lastAtMost(visits, this.step) + 1] ?? visits[0]);
    else if (isHistory) showMessage(`${name} is a history state, which is never active.`);
    else if (presence.at(-1) === "active" || presence.at(-1) === "suspended") {
      showMessage(`${name} was entered before the recording began, and not since.`);
    } else showMessage(`${name} was never entered in this recording.`);
  }

  pause() {
    if (this.frameId !== null) cancelAnimationFrame(this.frameId);
    this.frameId = null;
    byId("play").textContent = "Play";
  }

  togglePlayback() {
    if (this.frameId !== null) return this.pause();
    this.seek(this.step >= this.run.count - 1 ? 0 : this.step);
    byId("play").textContent = "Pause";
    let [time, previousMs] = [this.run.playbackTimes[this.step], NaN];
    /** @param {number} nowMs */
    const playFrame = (nowMs) => {
      time += ((nowMs - previousMs || 0) / 1000) * Number(this.speed.value);
      previousMs = nowMs;
      const step = lastAtMost(this.run.playbackTimes, time);
      if (step > this.step) this.show(step);
      if (this.step >= this.run.count - 1) this.pause();
      else this.frameId = requestAnimationFrame(playFrame);
    };
    this.frameId = requestAnimationFrame(playFrame);
  }

  bindControls() {
    /** @type {Record<string, (event: KeyboardEvent | MouseEvent) => void>} */
    const keys = {
      " ": () => this.togglePlayback(),
      ArrowLeft: ({ shiftKey }) =>
        shiftKey ? this.seekPrevious(this.run.tickSteps) : this.seek(this.step - 1),
      ArrowRight: ({ shiftKey }) =>
        shiftKey ? this.seekNext(this.run.tickSteps) : this.seek(this.step + 1),
      ArrowUp: () => this.seekPrevious(this.run.changes),
      ArrowDown: () => this.seekNext(this.run.changes),
      Home: () => this.seek(0),
      End: () => this.seek(this.run.count),
      "+": () => this.timeline.zoom(0.5),
      "=": () => this.timeline.zoom(0.5),
      "-": () => this.timeline.zoom(2),
      "/": () => this.search.focus(),
      f: () => {
        this.chart.viewport.fit();
        this.timeline.zoom(Infinity);
      },
    };
    const buttons = {
      "previous-change": keys.ArrowUp,
      previous: keys.ArrowLeft,
      play: keys[" "],
      next: keys.ArrowRight,
      "next-change": keys.ArrowDown,
      fit: keys.f,
    };
    addEventListener("keydown", (event) => {
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
      if (hasModifier || isHandledByControl(event) || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key](event);
    });
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    this.labels.addEventListener("change", () => {
      this.drawChart();
      this.show(this.step);
    });
    this.speed.addEventListener("change", () => this.speed.blur());
    byId("message").addEventListener("click", () => showMessage(""));
  }
}

/**
 * Returns `true` if the focused control needs the key of `event` for itself.
 * @param {KeyboardEvent} event
 */
function isHandledByControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.matches("#speed")) return key === "ArrowUp" || key === "ArrowDown";
  return target.matches("[type=search], select") || (key === " " && target.matches("#labels"));
}
