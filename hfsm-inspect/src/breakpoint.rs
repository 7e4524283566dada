//! What a breakpoint matches.

use hfsm_core::{Outline, Reason, Record};
use serde::{Deserialize, Serialize};

/// It holds names and not ids, so that it survives a reload of the chart and a restart of the program.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Breakpoint {
    /// The state is entered or resumed.
    Enter {
        state: String,
    },
    /// The state is exited or suspended.
    Exit {
        state: String,
    },
    /// The edge is taken. `text` is its description by `Outline::explain`.
    Edge {
        source: String,
        targets: Vec<String>,
        text: String,
    },
    Error,
}

impl Breakpoint {
    pub fn matches(&self, chart: &Outline, record: Record<'_>) -> bool {
        let get_name = |state| chart.name(state).as_str();
        match (self, record) {
            (Self::Enter { state }, Record::Entered(id) | Record::Resumed(id))
            | (Self::Exit { state }, Record::Exited(id) | Record::Suspended(id)) => {
                get_name(id) == state
            }
            (Self::Edge { source, targets, text }, Record::Took(edge)) => {
                get_name(chart.edge(edge).source()) == source
                    && chart.targets(edge).iter().copied().map(get_name).eq(targets)
                    && chart.explain(Reason::Edge(edge)).to_string() == *text
            }
            (Self::Error, Record::Failed(_)) => true,
            _ => false,
        }
    }
}
