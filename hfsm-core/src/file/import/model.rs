//! An imported chart, with its references resolved to indices.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cell::Cell;
use core::iter::successors;

use crate::Kind;
use crate::file::builtin::IN;
use crate::file::call::describe;
use crate::file::value::{Data, Value};

pub(super) const ROOT: usize = 0;

/// Bounds the data that an import generates. Names and guards are repeated, so it can be quadratic in the
/// size of the document.
pub(super) const MAX_GENERATED_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Model {
    /// In document order, beginning with the root.
    pub states: Vec<State>,
    generated_bytes: Cell<usize>,
}

#[derive(Default)]
pub(super) struct State {
    pub name: String,
    pub at: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The index after that of its last descendant.
    pub end: usize,
    pub kind: Kind,
    /// Whether this parallel state is emitted as a plain state around a parallel one. An external
    /// transition then restarts the regions without leaving the state itself.
    pub is_split: bool,
    /// The name of the event that says that this state is done.
    pub done_event: String,
    /// Only its position, targets and actions are used.
    pub start: Option<Transition>,
    pub entry_actions: Vec<Value>,
    pub exit_actions: Vec<Value>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Default)]
pub(super) struct Transition {
    pub at: usize,
    pub trigger: Trigger,
    /// All must hold.
    pub guards: Vec<Value>,
    pub targets: Vec<usize>,
    /// Whether the source exits, as in SCXML's external transition. If not, the targets are inside it.
    pub is_external: bool,
    pub actions: Vec<Value>,
    pub label: Option<String>,
}

#[derive(Clone, Default)]
pub(super) enum Trigger {
    #[default]
    Always,
    /// Any event that matches one of these names or wildcards.
    Events(Vec<String>),
    Done(usize),
    /// The key `after` or `after_with`, and its value.
    #[cfg_attr(not(feature = "xstate"), expect(dead_code))]
    Timeout(&'static str, Value),
}

impl Transition {
    /// Labels this transition with `cause` and the guards that it has so far.
    pub fn set_label(&mut self, cause: &str) {
        let guards = Value::new_list(self.at, self.guards.clone());
        self.label = Some(match self.guards.is_empty() {
            true => cause.into(),
            false => format!("{cause} [{}]", describe(&guards, "and")),
        });
    }
}

impl Model {
    /// Appends `state`, whose ancestors must be the last state added or ancestors of that one.
    pub fn add_state(&mut self, state: State) -> usize {
        let (index, mut ancestor) = (self.states.len(), state.parent);
        if let Some(parent) = state.parent {
            self.states[parent].children.push(index);
        }
        self.states.push(State { end: index + 1, ..state });
        while let Some(state) = ancestor.map(|ancestor| &mut self.states[ancestor]) {
            (state.end, ancestor) = (index + 1, state.parent);
        }
        index
    }

    /// The proper ancestors of `state`, from its parent to the root.
    pub fn ancestors(&self, state: usize) -> impl Iterator<Item = usize> {
        successors(self.states[state].parent, |&ancestor| self.states[ancestor].parent)
    }

    /// Returns `true` if `state` is a proper descendant of `ancestor`.
    pub fn is_descendant(&self, state: usize, ancestor: usize) -> bool {
        ancestor < state && state < self.states[ancestor].end
    }

    pub fn is_parallel(&self, state: usize) -> bool {
        self.states[state].kind == Kind::Parallel
    }

    /// The children of `state` that are not history.
    pub fn substates(&self, state: usize) -> impl Iterator<Item = usize> {
        let children = self.states[state].children.iter().copied();
        children.filter(|&child| !self.states[child].kind.is_history())
    }

    /// The nearest proper ancestor of `source` of which all `targets` are proper descendants.
    pub fn find_common_ancestor(&self, source: usize, targets: &[usize]) -> usize {
        let bounds = [targets.iter().min(), targets.iter().max()];
        (self.ancestors(source))
            .find(|&ancestor| {
                bounds.iter().flatten().all(|&&target| self.is_descendant(target, ancestor))
            })
            .unwrap_or(ROOT)
    }

    /// Counts one generated value with `text_length` bytes of text. Returns `false` past the limit, after
    /// which generated values may be incomplete.
    pub fn try_charge(&self, text_length: usize) -> bool {
        self.generated_bytes.update(|bytes| bytes.saturating_add(size_of::<Value>() + text_length));
        !self.is_too_large()
    }

    /// [`try_charge`](Self::try_charge) for a deep copy of `values`.
    pub fn try_charge_copy<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> bool {
        !self.is_too_large() && self.try_charge(values.into_iter().map(compute_size).sum())
    }

    pub fn is_too_large(&self) -> bool {
        self.generated_bytes.get() > MAX_GENERATED_BYTES
    }

    /// A copy of `text` that counts towards the limit.
    pub fn copy_text(&self, at: usize, text: &str) -> Value {
        Value::new_text(at, if self.try_charge(text.len()) { text } else { "" })
    }

    /// The condition that `state` is active.
    pub fn create_in_condition(&self, at: usize, state: usize) -> Value {
        Value::new_call(IN, self.copy_text(at, &self.states[state].name))
    }

    /// Conditions that all hold when `state` is done: one for each region, or else just one.
    pub fn create_done_conditions(&self, at: usize, state: usize) -> Vec<Value> {
        if self.is_too_large() {
            return Vec::new();
        } else if self.is_parallel(state) {
            return self
                .substates(state)
                .flat_map(|region| self.create_done_conditions(at, region))
                .collect();
        }
        let finals = (self.substates(state))
            .filter(|&child| self.try_charge(0) && self.states[child].kind == Kind::Final)
            .map(|child| self.create_in_condition(at, child));
        vec![Value::new_call("any", Value::new_list(at, finals.collect()))]
    }
}

/// The approximate memory of `value`, in bytes.
fn compute_size(value: &Value) -> usize {
    size_of::<Value>()
        + match &value.data {
            Data::Text(text) => text.len(),
            Data::List(items) => items.iter().map(compute_size).sum(),
            _ => value.entries().iter().map(|(key, value)| key.len() + compute_size(value)).sum(),
        }
}
