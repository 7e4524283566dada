// The side panel: the current step, its explanation, and the changes before and after it.

/** How many changes are listed on each side of the current step. */
const NEARBY_CHANGE_COUNT = 10;
const MAX_LINES_PER_CHANGE = 6;

/** @type {(run: Run, step: number) => string} */
const describeCall = (run, step) =>
  run.getLines(step)[0].text ?? `tick ${formatNumber(run.getTickNumber(step))}`;

class Log {
  /** Identifies the rows under Changes. They are kept while it is equal, and so is their scroll position. */
  changesKey = "";

  /** @param {(stepNumber: number) => void} onSeek Receives a step's index from the start of the run. */
  constructor(onSeek) {
    this.onSeek = onSeek;
  }

  reset() {
    this.changesKey = "";
  }

  /**
   * @param {Run} run
   * @param {number} step
   */
  show(run, step) {
    this.showStep(run, step);
    this.showExplanation(run, step);
    this.showChanges(run, step);
  }

  /**
   * @param {Run} run
   * @param {number} step
   */
  showStep(run, step) {
    const [list, link] = [byId("lines"), getElement("link", HTMLAnchorElement)];
    const [call, ...lines] = run.getLines(step);
    for (const element of [list, link, byId("clock")]) element.replaceChildren();
    byId("call").textContent = call ? describeCall(run, step) : "Nothing was recorded";
    if (!call) return;

    const [stepNumber, stepCount] = [step + 1, run.count].map((n) => run.forgotten.steps + n);
    link.href = `#step=${stepNumber}`;
    link.textContent = `step ${formatNumber(stepNumber)} of ${formatNumber(stepCount)}`;
    const tick =
      call.kind === "tick" ? "" : ` · after tick ${formatNumber(run.getTickNumber(step))}`;
    byId("clock").textContent = `${tick} · ${run.seconds[step].toFixed(3)} s`;
    for (const { kind, state = 0, text } of lines) {
      const { name } = run.states[state];
      if (kind === "phase") {
        const row = appendHtml(list, "li", kind);
        appendHtml(row, "span", "", name);
        appendHtml(row, "span", "", text);
      } else if (kind === "suspended" || kind === "resumed") {
        appendHtml(list, "li", kind, `${name} ${kind}`);
      } else if (text !== undefined && kind !== "took" && kind !== "considered") {
        appendHtml(list, "li", kind, text);
      }
    }
    scrollToRow(list, list.querySelector(NOTABLE.map((kind) => `.${kind}`).join()));
  }

  /**
   * A step without an explanation, such as a trigger, shows the latest one before it.
   * @param {Run} run
   * @param {number} step
   */
  showExplanation(run, step) {
    const list = byId("considered");
    const explainedStep = run.explainedSteps[lastAtMost(run.explainedSteps, step)];
    byId("explanation").hidden = run.explainedSteps.length === 0;
    byId("explained-step").textContent =
      explainedStep < step ? ` earlier, in ${describeCall(run, explainedStep)}` : "";
    list.replaceChildren();
    for (const { kind, edge, reason, result = "", text } of run.getLines(explainedStep)) {
      if (kind !== "considered") continue;
      const declared = typeof edge === "number" ? run.edges[edge] : undefined;
      const row = appendHtml(list, "li", result);
      if (declared) appendHtml(row, "span", "ends", `${run.describeEnds(declared)} `);
      appendHtml(row, "span", "trigger", `${declared?.text ?? reason} `);
      appendHtml(row, "span", "result", text);
    }
  }

  /**
   * @param {Run} run
   * @param {number} step
   */
  showChanges(run, step) {
    const [list, latest] = [byId("changes"), lastAtMost(run.changes, step)];
    const first = Math.max(0, latest - NEARBY_CHANGE_COUNT);
    const changes = run.changes.slice(first, latest + NEARBY_CHANGE_COUNT + 1);
    const key = [run.changes[latest], ...changes].map((at) => run.forgotten.steps + at).join();
    if (key === this.changesKey) return;
    this.changesKey = key;
    list.replaceChildren();
    for (const change of changes) {
      const className = change > step ? "future" : change === run.changes[latest] ? "current" : "";
      const row = appendHtml(list, "li", className);
      appendHtml(row, "span", "", formatNumber(run.getTickNumber(change))).title = "tick";
      const texts = appendHtml(row, "div", "");
      const lines = run.getLines(change).filter((line) => NOTABLE.includes(line.kind));
      for (const { kind, text } of lines.slice(0, MAX_LINES_PER_CHANGE)) {
        appendHtml(texts, "div", kind, text);
      }
      const hiddenCount = lines.length - MAX_LINES_PER_CHANGE;
      if (hiddenCount > 0) appendHtml(texts, "div", "", `and ${hiddenCount} more`);
      row.addEventListener("click", () => this.onSeek(run.forgotten.steps + change));
    }
    scrollToRow(list, list.querySelector(".current"));
  }
}
