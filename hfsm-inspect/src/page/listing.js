// The list of machines and crowds.

/**
 * What to follow, by name, so that it can be found again after a restart.
 * @typedef {{name: string, state?: string}} FollowTarget
 * @typedef {object} ListingRow
 * @property {string} className
 * @property {string} name
 * @property {string} detail
 * @property {boolean} [isCurrent]
 * @property {number} [depth]
 * @property {number} [share] The fraction of a crowd's agents that are in the state.
 * @property {Command} [command]
 * @property {FollowTarget} [target]
 */

class Listing {
  /** @type {ListingRow[]} */ rows = [];
  /** They are reused, because replacing one between press and release would lose the click.
   * @type {HTMLButtonElement[]} */
  buttons = [];
  query = getElement("query", HTMLInputElement);

  /** @param {(row: ListingRow) => void} onPick */
  constructor(onPick) {
    this.onPick = onPick;
  }

  /** @param {Status} status */
  show(status) {
    this.rows = [
      ...this.createMachineRows(status),
      ...status.crowds.flatMap((crowd) => this.createCrowdRows(crowd)),
    ];
    if (!this.rows.length) {
      const name = this.query.value ? "Nothing matches" : "Nothing is attached";
      this.rows.push({ className: "hint", name, detail: "" });
    }
    for (const button of this.buttons.splice(this.rows.length)) button.remove();
    this.rows.forEach(
      ({ className, name, detail, isCurrent = false, depth = 0, share = 0, command }, index) => {
        const button = (this.buttons[index] ??= this.createButton(index));
        Object.assign(button, {
          className,
          title: name,
          disabled: !command,
          ariaCurrent: `${isCurrent}`,
        });
        button.style.cssText = `--depth: ${depth}; --share: ${share * 100}%`;
        [button.children[0].textContent, button.children[1].textContent] = [name, detail];
      },
    );
  }

  /** @param {number} index */
  createButton(index) {
    const button = appendHtml(byId("rows"), "button", "");
    appendHtml(button, "span", "");
    appendHtml(button, "span", "");
    button.addEventListener("click", () => this.onPick(this.rows[index]));
    return button;
  }

  /**
   * @param {Status} status
   * @returns {ListingRow[]}
   */
  createMachineRows({ machines, matchCount, followed }) {
    /** @type {ListingRow[]} */
    const rows = machines.map(({ id, name, leaves }) => ({
      className: "machine",
      name,
      detail: leaves.join(", "),
      isCurrent: id === followed?.id,
      command: { kind: "follow", machine: id },
      target: { name },
    }));
    if (matchCount > machines.length) {
      const name = `and ${formatNumber(matchCount - machines.length)} more`;
      rows.push({ className: "hint", name, detail: "" });
    }
    return rows;
  }

  /**
   * @param {CrowdEntry} crowd
   * @returns {ListingRow[]}
   */
  createCrowdRows({ id, name, agentCount, states, requestedState }) {
    /** @param {string} text */
    const isMatch = (text) => text.toLowerCase().includes(this.query.value.trim().toLowerCase());
    /** @type {ListingRow[]} */
    const rows = states
      .filter((state) => isMatch(name) || isMatch(state.name))
      .map((state) => ({
        className: "crowd-state",
        name: state.name,
        detail: state.name === requestedState ? "waiting" : formatNumber(state.count),
        depth: state.depth,
        share: state.count / (agentCount || 1),
        command: { kind: "follow_agent", crowd: id, state: state.name },
        target: { name, state: state.name },
      }));
    const heading = { className: "heading", name, detail: formatNumber(agentCount) };
    return rows.length || isMatch(name) ? [heading, ...rows] : [];
  }
}
