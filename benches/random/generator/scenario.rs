//! The (shape, style) pairs to benchmark, and the filter that selects among them.

use std::fmt;

/// The parameters of a random tree. The counts are per region.
#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    pub region_count: usize,
    /// The number of states without a parent. With several regions it is 1: the region itself.
    pub top_level_count: usize,
    /// The tree has this many states, or one more.
    pub state_count: usize,
    /// The number of states on the longest path.
    pub depth: usize,
}

const FLAT: Shape =
    Shape { name: "flat", region_count: 1, top_level_count: 8, state_count: 8, depth: 1 };
const NESTED: Shape =
    Shape { name: "nested", top_level_count: 3, state_count: 14, depth: 4, ..FLAT };
const DEEP: Shape = Shape { name: "deep", top_level_count: 2, state_count: 18, depth: 8, ..FLAT };
const LARGE: Shape = Shape { name: "large", top_level_count: 5, state_count: 70, depth: 5, ..FLAT };
const REGIONS: Shape =
    Shape { name: "regions", region_count: 3, top_level_count: 1, state_count: 7, depth: 3 };

/// How a chart triggers its transitions.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Style {
    /// `when` edges.
    When,
    /// `check` hooks.
    Check,
    /// `step.switch` in the update hooks.
    Switch,
    /// `after_with` edges.
    Timer,
    /// `on_event` edges: guarded, unguarded and targetless. The chart is never ticked.
    Events,
    /// `when` edges, one of which fires on every tick.
    Churn,
    /// A `Behavior` with data and `check` on every state.
    Behavior,
    /// `when` edges, some of which target shallow or deep history.
    History,
    /// `when` edges, some of which push or pop.
    Stack,
}

impl fmt::Display for Style {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy)]
pub struct Scenario {
    pub shape: Shape,
    pub style: Style,
}

impl Scenario {
    fn matches_pattern(&self, pattern: &str) -> bool {
        let name = self.to_string();
        name == pattern || name.split('/').any(|part| part == pattern)
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.shape.name, self.style)
    }
}

/// A subset of the full product, which would take too long to compile.
const STYLES_BY_SHAPE: [(Shape, &[Style]); 5] = {
    use Style::*;
    [
        (FLAT, &[When, Check, Switch, Events, Churn, Behavior]),
        (NESTED, &[When, Check, Switch, Timer, Events, Churn, Behavior, History, Stack]),
        (DEEP, &[When, Events, Churn]),
        (LARGE, &[When, Events]),
        (REGIONS, &[When, Timer]),
    ]
};

/// Returns the scenarios that match an item of the comma-separated `filter`, or all if it is empty.
pub fn select_scenarios(filter: &str) -> Result<Vec<Scenario>, String> {
    let mut scenarios = Vec::new();
    for (shape, styles) in STYLES_BY_SHAPE {
        scenarios.extend(styles.iter().map(|&style| Scenario { shape, style }));
    }
    let patterns = Vec::from_iter(filter.split(',').map(str::trim).filter(|item| !item.is_empty()));
    for pattern in &patterns {
        if !scenarios.iter().any(|scenario| scenario.matches_pattern(pattern)) {
            let names = Vec::from_iter(scenarios.iter().map(Scenario::to_string)).join(", ");
            return Err(format!("`{pattern}` in HFSM_SCENARIOS matches none of: {names}"));
        }
    }
    if !patterns.is_empty() {
        scenarios.retain(|scenario| patterns.iter().any(|item| scenario.matches_pattern(item)));
    }
    Ok(scenarios)
}
