// Starts the live page: polls the program, and feeds the replay page's player.

const RECONNECT_DELAY_MS = 500;
/** How long a restarted program has to list the machine that was followed. */
const TARGET_TIMEOUT_MS = 10_000;

class LiveView {
  /** It is created with the first recording. @type {Player | undefined} */ player;
  /** The latest response. @type {Status | undefined} */ status;
  recording = new LiveRecording(0);
  /** The view stays at its step, and no later steps are fetched. */
  isFrozen = false;
  /** The last hit that the view has moved to, as JSON. */
  shownHit = "";
  /** @type {FollowTarget | undefined} */ target;
  /** After a restart, the page searches for `target` until this time. */
  targetDeadlineMs = 0;
  /** The offline page without a recording. */
  template = "";
  listing = new Listing(({ command, target }) => {
    [this.target, this.targetDeadlineMs] = [target, 0];
    if (command) sendCommand(command);
  });
  breakpoints = new BreakpointPanel(() => this.player && this.breakpoints.markChart(this.player));

  constructor() {
    document.title = byId("title").textContent = "Inspector";
    byId("summary").after(getElement("controls", HTMLTemplateElement).content);
    /** @param {"pause" | "step" | "resume"} kind */
    const control = (kind) => sendCommand({ kind }).then(() => this.showLatestStep());
    byId("now").addEventListener("click", () => this.showLatestStep());
    byId("step-frame").addEventListener("click", () => control("step"));
    byId("toggle-pause").addEventListener("click", () =>
      control(this.status?.isPaused ? "resume" : "pause"),
    );
    byId("download").addEventListener("click", () => {
      if (this.player) downloadReplay(this.template, this.player.run.data);
    });
  }

  showLatestStep() {
    this.player?.seek(Infinity);
    this.isFrozen = false;
  }

  async pollForever() {
    for (;;) {
      const { id: recordingId, tailStep: firstStep } = this.recording;
      const wasFrozen = this.isFrozen;
      const query = this.getPendingTarget()?.name ?? this.listing.query.value;
      const poll = { query, recordingId, firstStep, endStep: wasFrozen ? firstStep + 1 : null };
      const status = await this.tryFetchStatus(poll);
      if (!status) {
        this.showStatus(undefined);
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY_MS));
      } else if (this.status && status.runId !== this.status.runId) {
        await this.handleRestart(status);
      } else {
        this.apply(status, wasFrozen);
      }
    }
  }

  /**
   * Returns `undefined` if the program does not answer.
   * @param {Poll} poll
   */
  async tryFetchStatus(poll) {
    try {
      this.template ||= await (await fetch("template")).text();
      return await fetchStatus(poll);
    } catch {
      return undefined;
    }
  }

  /**
   * Ids mean nothing in another run of the program, so only what has a name is restored.
   * @param {Status} status
   */
  async handleRestart(status) {
    [this.status, this.recording, this.shownHit] = [status, new LiveRecording(0), ""];
    this.targetDeadlineMs = performance.now() + TARGET_TIMEOUT_MS;
    await this.breakpoints.save(this.breakpoints.breakpoints);
  }

  /**
   * @param {Status} status
   * @param {boolean} wasFrozen The value of `isFrozen` when `status` was requested.
   */
  apply(status, wasFrozen) {
    this.status = status;
    this.listing.show(status);
    this.followPendingTarget();
    this.breakpoints.show(status.breakpoints);
    document.body.classList.toggle("following", status.followed !== null);
    if (status.followed) this.applySteps(status.followed, wasFrozen);
    this.applyHit(status);
    this.showStatus(status);
  }

  getPendingTarget() {
    return performance.now() < this.targetDeadlineMs ? this.target : undefined;
  }

  followPendingTarget() {
    const key = JSON.stringify(this.getPendingTarget());
    const row = key && this.listing.rows.find(({ target }) => JSON.stringify(target) === key);
    if (row) this.listing.onPick(row);
  }

  /**
   * @param {Followed} followed
   * @param {boolean} wasFrozen
   */
  applySteps(followed, wasFrozen) {
    const isNewChart = followed.recordingId !== this.recording.id;
    if (isNewChart)
      [this.recording, this.isFrozen] = [new LiveRecording(followed.recordingId), false];
    else if (wasFrozen !== this.isFrozen) return;
    if (!this.recording.append(followed, this.isFrozen)) return;

    const run = new Run(this.recording.merge());
    this.player ??= this.createPlayer(run);
    if (isNewChart) {
      this.player.pause();
      this.player.chart.viewport.fit();
      this.breakpoints.fillMenu(run);
      showMessage("");
    }
    this.player.load(run, this.isFrozen ? this.player.step : Infinity, isNewChart);
  }

  /** @param {Run} run */
  createPlayer(run) {
    const player = new Player(run);
    player.addEventListener("seek", () => (this.isFrozen = true));
    player.addEventListener("draw", () => this.breakpoints.markChart(player));
    addEventListener("keydown", (event) => {
      if (event.key === "End" && !isHandledByControl(event)) this.showLatestStep();
    });
    return player;
  }

  /**
   * Freezes the view at the step of a new hit, once that has been fetched.
   * @param {Status} status
   */
  applyHit({ hit }) {
    if (
      !this.player ||
      hit?.recordingId !== this.recording.id ||
      JSON.stringify(hit) === this.shownHit
    )
      return;
    if (hit.step > this.recording.tailStep) {
      this.showLatestStep();
    } else {
      this.player.seek(hit.step - this.player.run.forgotten.steps);
      this.shownHit = JSON.stringify(hit);
    }
  }

  /** @param {Status | undefined} status `undefined` while disconnected. */
  showStatus(status) {
    const [className, text] = this.describeStatus(status);
    if (byId("status").textContent !== text) {
      Object.assign(byId("status"), { className, textContent: text, title: text });
    }
    byId("toggle-pause").textContent = status?.isPaused ? "Resume" : "Pause";
    const enabledButtons = {
      now: this.isFrozen,
      "toggle-pause": status?.canPause || status?.isPaused,
      "step-frame": status?.canPause,
      download: this.player,
    };
    for (const [id, isEnabled] of Object.entries(enabledButtons)) {
      getElement(id, HTMLButtonElement).disabled = !isEnabled;
    }
  }

  /**
   * @param {Status | undefined} status
   * @returns {[className: string, text: string]}
   */
  describeStatus(status) {
    if (!status) return ["disconnected", "Disconnected. Waiting for the program."];
    const { hit, canPause, isPaused, followed } = status;
    if (hit) return ["hit", `Breakpoint: ${hit.text}${canPause ? "" : ". The program runs on."}`];
    if (isPaused) return ["paused", "Paused"];
    if (followed?.isDropped) return ["", "This machine has been dropped"];
    if (!followed || !this.isFrozen || !this.player) return ["live", "Live"];
    const laterCount = followed.endStep - this.player.run.forgotten.steps - this.player.step - 1;
    return ["", `${formatNumber(Math.max(0, laterCount))} steps behind the program`];
  }
}

new LiveView().pollForever();
