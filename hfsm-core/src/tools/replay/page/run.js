// The recording, indexed so that any step can be shown without playing the ones before it.

/**
 * The JSON that `export.rs` writes.
 * @typedef {"unknown" | "absent" | "active" | "suspended"} Presence
 * @typedef {{name: string, parent: number | null, kind: string, defaults: number[], before: Presence}} StateData
 * @typedef {{source: number, targets: number[], text: string, isDefault: boolean, isHook: boolean, isPush: boolean}} Edge
 * @typedef {{kind: string, text?: string, state?: number, to?: number, edge?: number | null, reason?: string, result?: string}} Line
 * @typedef {object} RunData
 * @property {string} title
 * @property {StateData[]} states
 * @property {Edge[]} edges
 * @property {{steps: number, ticks: number, seconds: number}} forgotten What precedes the first step.
 * @property {Line[][]} scenes The distinct steps.
 * @property {number[]} steps For each step, its index in `scenes`.
 * @property {number[]} micros For each tick, its `dt`.
 */

/**
 * @typedef {object} State
 * @property {number} id
 * @property {string} name
 * @property {string} kind
 * @property {number[]} defaults
 * @property {State | undefined} parent
 * @property {State[]} children
 * @property {boolean} isHistory
 * @property {boolean} isRegion
 * @property {Lane} lane That of the innermost region around the state.
 * @property {Track<Presence>} presence
 * @property {number[]} visits The steps that enter or resume the state, even if they also exit it.
 * @typedef {{ownerId: number, active: Set<number>, leaf: Track<number>}} Lane
 */

/**
 * Returns the index of the last number in `sorted` that is at most `value`, or -1.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
function lastAtMost(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * A value that changes at some steps.
 * @template T
 */
class Track {
  /** @param {T} initialValue */
  constructor(initialValue) {
    this.steps = [-1];
    this.values = [initialValue];
  }

  /**
   * @param {number} step
   * @param {T} value
   */
  set(step, value) {
    if (this.steps.at(-1) === step) this.values.pop();
    else this.steps.push(step);
    this.values.push(value);
  }

  /** @param {number} step */
  at(step) {
    return this.values[lastAtMost(this.steps, step)];
  }
}

/** @type {Record<string, Presence | undefined>} */
const PRESENCE_AFTER = {
  entered: "active",
  resumed: "active",
  suspended: "suspended",
  exited: "absent",
};

/** The kinds of line that make a step a change, in ascending order of severity. */
const NOTABLE = ["call", "acted", "raised", "switch", "dropped", "ignored", "vetoed", "failed"];

class Run {
  /** @type {State[]} */ states = [];
  /** @type {Lane[]} */ lanes = [];
  /** @type {number[]} */ tickSteps = [];
  /** @type {number[]} */ changes = [];
  /** @type {number[]} */ switchSteps = [];
  /** The steps that have an explanation. @type {number[]} */ explainedSteps = [];
  /** For each entry of `NOTABLE`, the changes of that severity. @type {number[][]} */
  marks = NOTABLE.map(() => []);

  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    this.edges = data.edges;
    this.forgotten = data.forgotten;
    this.count = data.steps.length;
    /** The machine's clock at each step. */
    this.seconds = new Float64Array(this.count);
    this.linkStates();
    const hasTimePassed = this.indexTime();
    /** The playback time of each step: the clock or, if that never moves, four steps a second. */
    this.playbackTimes = hasTimePassed ? this.seconds : this.seconds.map((_, step) => step / 4);
    this.indexChanges();
  }

  /**
   * Returns the call of `step`, followed by its effects.
   * @param {number} step
   */
  getLines(step) {
    return this.data.scenes[this.data.steps[step]] ?? [];
  }

  /**
   * Returns the number of the latest tick at or before `step`, counted from the start of the run.
   * @param {number} step
   */
  getTickNumber(step) {
    return this.forgotten.ticks + lastAtMost(this.tickSteps, step) + 1;
  }

  /**
   * Returns the source and the targets of `edge`, as in `Patrol → Combat`.
   * @param {Edge} edge
   */
  describeEnds({ source, targets }) {
    const names = targets.map((target) => this.states[target].name);
    return this.states[source].name + (names.length ? ` → ${names.join(", ")}` : "");
  }

  linkStates() {
    const initialPresences = this.inferInitialPresences();
    this.data.states.forEach(({ name, kind, defaults, parent: parentId }, id) => {
      const parent = parentId === null ? undefined : this.states[parentId];
      const isHistory = kind.endsWith("history");
      const isRegion = parent?.kind === "parallel" && !isHistory;
      const lane =
        parent && !isRegion ? parent.lane : { ownerId: id, active: new Set(), leaf: new Track(0) };
      if (lane.ownerId === id) this.lanes.push(lane);
      const presence = new Track(initialPresences[id]);
      const state = { id, name, kind, defaults, parent, isHistory, isRegion, lane, presence };
      this.states.push({ ...state, children: [], visits: [] });
      parent?.children.push(this.states[id]);
    });
  }

  /**
   * A recorder that joined a running machine never saw some states enter. One that takes part in the
   * first tick was active, and one that appears later was suspended.
   */
  inferInitialPresences() {
    const presences = this.data.states.map((state) => state.before);
    let hasTicked = false;
    for (const lines of this.data.scenes) {
      for (const { kind, state } of lines) {
        if (state === undefined || presences[state] !== "unknown") continue;
        const wasSuspended = kind === "resumed" || hasTicked;
        presences[state] = kind === "entered" ? "absent" : wasSuspended ? "suspended" : "active";
      }
      hasTicked ||= lines[0].kind === "tick";
    }
    return presences;
  }

  /** Fills `tickSteps` and `seconds`. Returns `true` if the clock moves. */
  indexTime() {
    let micros = 0;
    for (let step = 0; step < this.count; step++) {
      if (this.getLines(step)[0].kind === "tick") {
        micros += this.data.micros[this.tickSteps.push(step) - 1];
      }
      this.seconds[step] = this.forgotten.seconds + micros / 1e6;
    }
    return micros > 0;
  }

  indexChanges() {
    for (const state of this.states) {
      if (state.presence.at(-1) === "active") this.setPresence(state, -1, "active");
    }
    const severities = this.data.scenes.map((lines) =>
      lines.reduce((highest, line) => Math.max(highest, NOTABLE.indexOf(line.kind)), -1),
    );
    for (let step = 0; step < this.count; step++) {
      const severity = severities[this.data.steps[step]];
      if (severity >= 0) {
        this.changes.push(step);
        this.marks[severity].push(step);
      }
      for (const { kind, state } of this.getLines(step)) {
        if (kind === "switch") this.switchSteps.push(step);
        if (kind === "considered" && this.explainedSteps.at(-1) !== step) {
          this.explainedSteps.push(step);
        }
        const presence = PRESENCE_AFTER[kind];
        if (presence && state !== undefined) this.setPresence(this.states[state], step, presence);
      }
    }
  }

  /**
   * @param {State} state
   * @param {number} step
   * @param {Presence} presence
   */
  setPresence({ id, lane, visits, presence: track }, step, presence) {
    track.set(step, presence);
    if (presence === "active" && step >= 0) visits.push(step);
    lane.active[presence === "active" ? "add" : "delete"](id);
    lane.leaf.set(step, Math.max(0, ...lane.active));
  }
}
