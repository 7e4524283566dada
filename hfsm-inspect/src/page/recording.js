// The page's copy of the followed machine's recording, which arrives in parts.

/** @param {RunData} part */
const getEndStep = (part) => part.forgotten.steps + part.steps.length;

class LiveRecording {
  /** Consecutive parts whose steps are complete. @type {RunData[]} */
  parts = [];
  /** The latest step as JSON. It is replaced until a later one exists. */
  tailJson = "";
  /** The index of that step. */
  tailStep = 0;

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  /**
   * Appends the steps of a response. Returns `true` if the recording has changed.
   * @param {Followed} followed
   * @param {boolean} isFrozen The request ended at the tail, which the server may have dropped since.
   */
  append({ complete, tail, maxStepCount }, isFrozen) {
    if (tail === this.tailJson) return false;
    /** @type {RunData[]} */
    const [part, tailPart] = [JSON.parse(complete), JSON.parse(tail)];
    if (isFrozen && tailPart.steps.length === 0) return false;
    // The server has dropped steps that this page never received.
    if (part.forgotten.steps !== this.tailStep) this.parts = [];
    if (part.steps.length) this.parts.push(part);
    [this.tailJson, this.tailStep] = [tail, tailPart.forgotten.steps];
    this.parts = this.parts.filter((kept) => getEndStep(kept) > this.tailStep - maxStepCount);
    return true;
  }

  /** @returns {RunData} */
  merge() {
    /** @type {RunData[]} */
    const parts = [...this.parts, JSON.parse(this.tailJson)];
    let sceneCount = 0;
    const steps = parts.flatMap((part) => {
      const offset = sceneCount;
      sceneCount += part.scenes.length;
      return part.steps.map((scene) => scene + offset);
    });
    const scenes = parts.flatMap((part) => part.scenes);
    return { ...parts[0], steps, scenes, micros: parts.flatMap((part) => part.micros) };
  }
}

/**
 * Saves `data` as an offline page. It needs no server, so it works after the program has ended.
 * @param {string} template The page with `null` as its recording.
 * @param {RunData} data
 */
function downloadReplay(template, data) {
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  const page = template.replace('"application/json">null', () => `"application/json">${json}`);
  const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  Object.assign(document.createElement("a"), { href, download: `${data.title}.html` }).click();
  URL.revokeObjectURL(href);
}
