// Finding a state by name.

const MAX_SEARCH_RESULTS = 8;

class StateSearch {
  input = getElement("search", HTMLInputElement);
  list = byId("results");
  /** @type {State[]} */ matches = [];
  selectedIndex = 0;

  /**
   * @param {() => State[]} getStates
   * @param {(stateIds: number[]) => void} onMatch
   * @param {(stateId: number) => void} onPick
   */
  constructor(getStates, onMatch, onPick) {
    this.getStates = getStates;
    this.onMatch = onMatch;
    this.onPick = onPick;
    this.input.addEventListener("input", () => this.findMatches());
    this.input.addEventListener("focus", () => this.findMatches());
    this.input.addEventListener("blur", () => this.list.replaceChildren());
    this.input.addEventListener("keydown", (event) => this.handleKey(event));
  }

  focus() {
    this.input.focus();
    this.input.select();
  }

  findMatches() {
    /** @param {string} text */
    const normalize = (text) => text.normalize().toLowerCase();
    const query = normalize(this.input.value.trim());
    /** @param {State} state */
    const isExact = (state) => Number(normalize(state.name) === query);
    this.matches = this.getStates()
      .filter((state) => query && state.parent && normalize(state.name).includes(query))
      .sort((a, b) => isExact(b) - isExact(a));
    this.selectedIndex = 0;
    this.onMatch(this.matches.map((state) => state.id));
    this.showResults();
  }

  showResults() {
    this.list.replaceChildren();
    const first = Math.max(0, this.selectedIndex + 1 - MAX_SEARCH_RESULTS);
    this.matches.slice(first, first + MAX_SEARCH_RESULTS).forEach((state, offset) => {
      const row = appendHtml(this.list, "li", "", state.name);
      row.role = "option";
      row.ariaSelected = `${first + offset === this.selectedIndex}`;
      // A click would come after the input's blur, which removes the row.
      row.addEventListener("pointerdown", () => this.pick(state));
    });
    const hiddenCount = this.matches.length - first - MAX_SEARCH_RESULTS;
    if (hiddenCount > 0) appendHtml(this.list, "li", "hint", `and ${hiddenCount} more`);
    if (!this.matches.length && this.input.value.trim()) {
      appendHtml(this.list, "li", "hint", "No state has this in its name");
    }
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const index = this.selectedIndex + (event.key === "ArrowDown" ? 1 : -1);
      this.selectedIndex = clamp(index, 0, this.matches.length - 1);
      this.showResults();
    } else if (event.key === "Enter" && this.matches.length) {
      this.pick(this.matches[this.selectedIndex]);
    } else if (event.key === "Escape") {
      this.input.value = "";
      this.findMatches();
      this.input.blur();
    }
  }

  /** @param {State} state */
  pick(state) {
    this.input.blur();
    this.onMatch([state.id]);
    this.onPick(state.id);
  }
}
