// The list of breakpoints, the menu that adds one, and their badges in the chart.

/** @param {Breakpoint} breakpoint */
function describeBreakpoint(breakpoint) {
  switch (breakpoint.kind) {
    case "enter":
      return `Enter ${breakpoint.state}`;
    case "exit":
      return `Leave ${breakpoint.state}`;
    case "edge": {
      const { source, targets, text } = breakpoint;
      return `${source}${targets.length ? ` → ${targets.join(", ")}` : ""}: ${text}`;
    }
    case "error":
      return "Any error";
  }
}

/** @type {(run: Run, edge: Edge) => Breakpoint} */
const createEdgeBreakpoint = ({ states }, { source, targets, text }) => ({
  kind: "edge",
  source: states[source].name,
  targets: targets.map((target) => states[target].name),
  text,
});

class BreakpointPanel {
  /** @type {Breakpoint[]} */ breakpoints = [];
  /** One for each option of the menu but the first. @type {Breakpoint[]} */ choices = [];
  menu = getElement("add-breakpoint", HTMLSelectElement);

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.fillMenu(undefined);
    this.menu.addEventListener("change", () => {
      const choice = this.choices[this.menu.selectedIndex - 1];
      this.menu.selectedIndex = 0;
      this.menu.blur();
      if (choice && !this.has(choice)) this.save([...this.breakpoints, choice]);
    });
  }

  /** @param {Breakpoint} breakpoint */
  has(breakpoint) {
    return this.breakpoints.some((other) => JSON.stringify(other) === JSON.stringify(breakpoint));
  }

  /** @param {Breakpoint[]} breakpoints */
  save(breakpoints) {
    this.show(breakpoints);
    return sendCommand({ kind: "set_breakpoints", breakpoints });
  }

  /** @param {Breakpoint[]} breakpoints */
  show(breakpoints) {
    if (JSON.stringify(breakpoints) === JSON.stringify(this.breakpoints)) return;
    this.breakpoints = breakpoints;
    byId("breakpoints").replaceChildren();
    for (const breakpoint of breakpoints) {
      const row = appendHtml(byId("breakpoints"), "li", "");
      const text = appendHtml(row, "span", "", describeBreakpoint(breakpoint)).textContent;
      const button = appendHtml(row, "button", "", "×");
      button.ariaLabel = `Remove ${text}`;
      button.addEventListener("click", () =>
        this.save(breakpoints.filter((other) => other !== breakpoint)),
      );
    }
    this.onChange();
  }

  /** @param {Run | undefined} run */
  fillMenu(run) {
    const states = run?.states.filter((state) => state.parent && !state.isHistory) ?? [];
    const edges = run?.edges.filter((edge) => !edge.isDefault && !edge.isHook) ?? [];
    /** @type {Record<string, Breakpoint[]>} */
    const groups = {
      Errors: [{ kind: "error" }],
      Entering: states.map(({ name }) => ({ kind: "enter", state: name })),
      Leaving: states.map(({ name }) => ({ kind: "exit", state: name })),
      Edges: run ? edges.map((edge) => createEdgeBreakpoint(run, edge)) : [],
    };
    this.choices = Object.values(groups).flat();
    this.menu.replaceChildren(new Option("Add a breakpoint"));
    for (const [label, choices] of Object.entries(groups).filter(([, choices]) => choices.length)) {
      const group = Object.assign(appendHtml(this.menu, "optgroup", ""), { label });
      for (const choice of choices) appendHtml(group, "option", "", describeBreakpoint(choice));
    }
  }

  /** @param {Player} player */
  markChart({ run, chart }) {
    const states = run.states.filter(
      ({ name: state }) => this.has({ kind: "enter", state }) || this.has({ kind: "exit", state }),
    );
    const edgeIds = [...run.edges.keys()].filter((id) =>
      this.has(createEdgeBreakpoint(run, run.edges[id])),
    );
    chart.mark(
      "badged",
      states.map(({ id }) => id),
      edgeIds,
    );
  }
}
