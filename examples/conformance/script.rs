//! The context of a case's hooks: its counters, its delayed sends and the trace.

use std::collections::BTreeMap;

use hfsm_core::Step;

use crate::case::{Action, Transition};

#[derive(Clone, Default)]
pub struct Script {
    pub trace: Vec<String>,
    counters: BTreeMap<String, i64>,
    pub now_ms: u64,
    /// By time, and then in the order of sending.
    sends: Vec<Delayed>,
}

#[derive(Clone)]
struct Delayed {
    due_ms: u64,
    event: String,
    id: Option<String>,
}

impl Script {
    pub fn new(counters: BTreeMap<String, i64>) -> Self {
        Self { counters, ..Self::default() }
    }

    pub fn allows(&self, transition: &Transition, step: &Step<String>) -> bool {
        let count = |counter| self.counters.get(counter).copied().unwrap_or(0);
        !transition.never
            && transition.in_state.as_ref().is_none_or(|state| step.is_in(state))
            && transition.not_in_state.as_ref().is_none_or(|state| !step.is_in(state))
            && transition.when.as_ref().is_none_or(|when| when.holds(count(&when.counter)))
    }

    pub fn run(&mut self, actions: &[Action], step: &mut Step<String>) {
        for action in actions.iter().cloned() {
            match action {
                Action::Raise(event) => step.raise(event),
                Action::RaiseIfIn { state, event } if step.is_in(&state) => step.raise(event),
                Action::RaiseIfIn { .. } => {}
                Action::Send { event, delay_ms, id } => {
                    let due_ms = self.now_ms + delay_ms;
                    let position = self.sends.partition_point(|send| send.due_ms <= due_ms);
                    self.sends.insert(position, Delayed { due_ms, event, id });
                }
                Action::Cancel { id } => self.sends.retain(|send| send.id.as_ref() != Some(&id)),
                Action::Set { counter, value } => {
                    *self.counters.entry(counter).or_default() = value
                }
                Action::Add { counter, value } => {
                    *self.counters.entry(counter).or_default() += value
                }
            }
        }
    }

    /// Moves the clock to the next send that is due by `until_ms` and returns it, or else to `until_ms`.
    pub fn next_send(&mut self, until_ms: u64) -> Option<String> {
        let is_due = self.sends.first().is_some_and(|send| send.due_ms <= until_ms);
        let send = is_due.then(|| self.sends.remove(0));
        self.now_ms = send.as_ref().map_or(until_ms, |send| send.due_ms);
        send.map(|send| send.event)
    }
}
