//! A case file: an SCXML-like chart, the events to send and what must come of them.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub chart: State,
    /// The active leaves after the start.
    pub initial: Vec<String>,
    #[serde(default)]
    pub start: Expected,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub counters: BTreeMap<String, i64>,
}

#[derive(Deserialize)]
pub struct State {
    pub id: String,
    pub kind: Kind,
    /// The default descendants, or the targets of history that remembers nothing.
    pub initial: Vec<String>,
    pub initial_raise: Vec<Action>,
    pub on_entry: Vec<Action>,
    pub on_exit: Vec<Action>,
    pub transitions: Vec<Transition>,
    pub children: Vec<State>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Atomic,
    Compound,
    Parallel,
    Final,
    HistoryShallow,
    HistoryDeep,
}

#[derive(Deserialize, Clone)]
pub struct Transition {
    pub id: String,
    /// `None` makes the transition eventless.
    pub events: Option<Vec<String>>,
    pub targets: Vec<String>,
    pub internal: bool,
    #[serde(default)]
    pub local: bool,
    pub raise: Vec<Action>,
    pub in_state: Option<String>,
    pub not_in_state: Option<String>,
    #[serde(default)]
    pub never: bool,
    pub when: Option<Comparison>,
}

#[derive(Deserialize, Clone)]
pub struct Comparison {
    pub counter: String,
    op: Operator,
    value: i64,
}

#[derive(Deserialize, Clone, Copy)]
enum Operator {
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    Unequal,
    #[serde(rename = "<")]
    Below,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Above,
    #[serde(rename = ">=")]
    AtLeast,
}

#[derive(Deserialize, Clone)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Action {
    Send {
        event: String,
        delay_ms: u64,
        id: Option<String>,
    },
    Cancel {
        id: String,
    },
    RaiseIfIn {
        state: String,
        event: String,
    },
    Set {
        counter: String,
        value: i64,
    },
    Add {
        counter: String,
        value: i64,
    },
    #[serde(untagged)]
    Raise(String),
}

#[derive(Deserialize)]
pub struct Step {
    /// How far to move the virtual clock before the event is sent.
    pub wait_ms: Option<u64>,
    pub event: String,
    pub leaves: Vec<String>,
    #[serde(flatten)]
    pub expected: Expected,
}

/// What a case may say about a step beyond its leaves.
#[derive(Deserialize, Default)]
pub struct Expected {
    pub exits: Option<Vec<String>>,
    pub entries: Option<Vec<String>>,
    pub trace: Option<Vec<String>>,
    pub done: Option<bool>,
}

impl State {
    /// The descendant with this id.
    pub fn find(&self, id: &str) -> Option<&Self> {
        self.children
            .iter()
            .find_map(|child| (child.id == id).then_some(child).or_else(|| child.find(id)))
    }
}

impl Comparison {
    pub fn holds(&self, count: i64) -> bool {
        match self.op {
            Operator::Equal => count == self.value,
            Operator::Unequal => count != self.value,
            Operator::Below => count < self.value,
            Operator::AtMost => count <= self.value,
            Operator::Above => count > self.value,
            Operator::AtLeast => count >= self.value,
        }
    }
}
