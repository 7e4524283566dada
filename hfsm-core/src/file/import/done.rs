//! Lowers done events. In SCXML and XState they are ordinary events, which wildcards match too, whereas
//! only `on_done` edges see the engine's done notices.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::mem::take;

use super::model::{Model, ROOT, Transition, Trigger};
use crate::Kind;
use crate::file::builtin::{IF, RAISE};
use crate::file::value::Value;

/// How far up the entry of a final state can complete parallel states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Completion {
    /// The final state's grandparent, as in SCXML and in the engine.
    Grandparent,
    /// Each parallel ancestor in an unbroken chain, as in XState.
    Ancestors,
}

/// The states that can be done, by the names of their done events.
struct DoneEvents(BTreeMap<String, usize>);

impl DoneEvents {
    /// Returns the state whose done event `pattern` spells out.
    fn find_state(&self, pattern: &str) -> Option<usize> {
        self.0.get(pattern.strip_suffix(".*").unwrap_or(pattern)).copied()
    }

    /// Returns `true` if `pattern` matches a done event that it does not spell out.
    fn matches_others(&self, pattern: &str) -> bool {
        let Some(prefix) = pattern.strip_suffix(".*") else {
            return pattern == "*" && !self.0.is_empty();
        };
        let prefix = format!("{prefix}.");
        self.0.range(prefix.clone()..).next().is_some_and(|(name, _)| name.starts_with(&prefix))
    }
}

impl Model {
    /// By the index of the state, whether it has a final child or, if parallel, all its regions can be done.
    pub fn compute_finishable(&self) -> Vec<bool> {
        let mut can_finish = vec![false; self.states.len()];
        for state in (0..self.states.len()).rev() {
            let mut children = self.substates(state);
            can_finish[state] = match self.is_parallel(state) {
                true => children.all(|region| can_finish[region]),
                false => children.any(|child| self.states[child].kind == Kind::Final),
            };
        }
        can_finish
    }

    /// Turns transitions on done events into `on_done` edges if those behave the same throughout the chart.
    /// Otherwise makes the final states raise the events.
    pub fn lower_done_events(&mut self, completion: Completion) {
        let can_finish = self.compute_finishable();
        let finishable = (ROOT + 1..self.states.len()).filter(|&state| can_finish[state]);
        let events = DoneEvents(
            finishable.map(|state| (self.states[state].done_event.clone(), state)).collect(),
        );

        let has_nested_regions = Vec::from_iter((0..self.states.len()).map(|state| {
            self.is_parallel(state) && self.substates(state).any(|region| self.is_parallel(region))
        }));
        let needs_event = |pattern: &String| {
            events.matches_others(pattern)
                || (completion == Completion::Ancestors
                    && events.find_state(pattern).is_some_and(|state| has_nested_regions[state]))
        };
        let needs_events = self.states.iter().flat_map(|state| &state.transitions).any(|transition| {
            matches!(&transition.trigger, Trigger::Events(patterns) if patterns.iter().any(needs_event))
        });
        for state in 0..self.states.len() {
            if !needs_events {
                let transitions = take(&mut self.states[state].transitions).into_iter();
                self.states[state].transitions = transitions
                    .flat_map(|transition| self.split_done_edges(transition, &events))
                    .collect();
            } else if self.states[state].kind == Kind::Final {
                let actions = self.create_done_actions(state, completion, &can_finish);
                self.states[state].entry_actions.extend(actions);
            }
        }
    }

    /// Returns one transition for each done event of `transition`, and one for its other events.
    fn split_done_edges(&self, mut transition: Transition, events: &DoneEvents) -> Vec<Transition> {
        let Trigger::Events(patterns) = &mut transition.trigger else { return vec![transition] };
        let (done, others): (Vec<_>, Vec<_>) =
            take(patterns).into_iter().partition(|pattern| events.find_state(pattern).is_some());
        let mut edges = Vec::new();
        for state in done.iter().filter_map(|pattern| events.find_state(pattern)) {
            if self.try_charge_copy(transition.guards.iter().chain(&transition.actions)) {
                let (guards, actions) = (transition.guards.clone(), transition.actions.clone());
                let (trigger, targets) = (Trigger::Done(state), transition.targets.clone());
                self.try_charge(size_of_val(&targets[..]));
                edges.push(Transition {
                    trigger,
                    guards,
                    targets,
                    actions,
                    label: None,
                    ..transition
                });
            }
        }
        if !others.is_empty() {
            edges.push(Transition { trigger: Trigger::Events(others), ..transition });
        }
        edges
    }

    /// The actions with which `final_state` raises the done events that its entry causes.
    fn create_done_actions(
        &self,
        final_state: usize,
        completion: Completion,
        can_finish: &[bool],
    ) -> Vec<Value> {
        let at = self.states[final_state].at;
        let raise = |state: usize| {
            Value::new_call(RAISE, self.copy_text(at, &self.states[state].done_event))
        };
        let mut ancestors = self.ancestors(final_state).take_while(|&state| state != ROOT);
        let mut actions = Vec::from_iter(ancestors.next().map(raise));
        let max_count = if completion == Completion::Grandparent { 1 } else { usize::MAX };
        for state in ancestors
            .take_while(|&state| self.is_parallel(state) && can_finish[state])
            .take(max_count)
        {
            let condition = Value::new_list(at, self.create_done_conditions(at, state));
            let branch = Value::new_table(at, [("when", condition), ("action", raise(state))]);
            actions.push(Value::new_call(IF, branch));
        }
        actions
    }
}
