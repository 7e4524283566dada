// Requests to the server. `protocol.rs` has the same types.

/**
 * @typedef {{kind: "enter" | "exit", state: string} | {kind: "error"} |
 *   {kind: "edge", source: string, targets: string[], text: string}} Breakpoint
 * @typedef {{kind: "follow", machine: number} | {kind: "follow_agent", crowd: number, state: string} |
 *   {kind: "set_breakpoints", breakpoints: Breakpoint[]} | {kind: "pause" | "step" | "resume"}} Command
 * @typedef {{query: string, recordingId: number, firstStep: number, endStep: number | null}} Poll
 * @typedef {{id: number, name: string, agentCount: number, requestedState: string | null,
 *   states: {name: string, depth: number, count: number}[]}} CrowdEntry
 * @typedef {{id: number, isDropped: boolean, recordingId: number, maxStepCount: number, endStep: number,
 *   complete: string, tail: string}} Followed
 * @typedef {object} Status
 * @property {string} runId
 * @property {boolean} isPaused
 * @property {boolean} canPause
 * @property {{recordingId: number, step: number, text: string} | null} hit
 * @property {Breakpoint[]} breakpoints
 * @property {{id: number, name: string, leaves: string[]}[]} machines
 * @property {number} matchCount
 * @property {CrowdEntry[]} crowds
 * @property {Followed | null} followed
 */

/**
 * Posts `body` as JSON. A status other than success is thrown, with the server's message.
 * @param {string} path
 * @param {Poll | Command} body
 */
async function postJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {(poll: Poll) => Promise<Status>} */
const fetchStatus = async (poll) => (await postJson("poll", poll)).json();

/** @param {Command} command */
async function sendCommand(command) {
  await postJson("command", command).catch((error) =>
    showMessage(`The command failed: ${error.message}`),
  );
}
