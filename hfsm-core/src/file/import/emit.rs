//! From a model to the tree of a chart file.

use alloc::vec::Vec;
use alloc::{format, vec};
use core::mem::take;

use strum::VariantNames;

use super::model::{MAX_GENERATED_BYTES, Model, ROOT, Transition, Trigger};
use crate::Kind;
use crate::file::report::Report;
use crate::file::value::{Data, Value};

type Entries = Vec<(&'static str, Value)>;

impl Model {
    pub fn into_tree(mut self, errors: &mut Report) -> Option<Value> {
        let at = self.states[ROOT].at;
        let mut file = vec![("version", Value { at, data: Data::Unsigned(1) })];
        file.extend(self.emit_start(ROOT));
        let root = self.emit_contents(ROOT);
        if !root.is_empty() {
            file.push(("root", Value::new_table(at, root)));
        }

        let mut states = Vec::from_iter(self.emit_regions_state(ROOT));
        for index in ROOT + 1..self.states.len() {
            let state = &self.states[index];
            let at = state.at;
            let mut entries = vec![("name", self.copy_text(at, &state.name))];
            let parent = state.parent.unwrap_or(ROOT);
            if self.states[parent].is_split && !state.kind.is_history() {
                entries.push(("parent", self.emit_regions_name(at, parent)));
            } else if parent != ROOT {
                entries.push(("parent", self.copy_text(at, &self.states[parent].name)));
            }
            entries.extend(self.emit_start(index));
            entries.extend(self.emit_contents(index));
            states.push(Value::new_table(at, entries));
            states.extend(self.emit_regions_state(index));
        }
        file.push(("states", Value { at, data: Data::List(states) }));

        if self.is_too_large() {
            let limit = MAX_GENERATED_BYTES >> 20;
            let help = "shorten its names, or split it into several machines";
            errors.add(at, format_args!("this chart expands to more than {limit} MiB; {help}"));
            return None;
        }
        Some(Value::new_table(at, file))
    }

    /// The name of the state that holds the regions of `state`, which is another one if `state` is split.
    fn emit_regions_name(&self, at: usize, state: usize) -> Value {
        match (self.states[state].is_split, self.states[state].name.as_str()) {
            (false, name) => self.copy_text(at, name),
            (true, _) if state == ROOT => self.copy_text(at, "(regions)"),
            (true, name) => self.copy_text(at, &format!("{name}.(regions)")),
        }
    }

    /// The parallel state inside `state`, if `state` is split.
    fn emit_regions_state(&self, state: usize) -> Option<Value> {
        let at = self.states[state].at;
        self.states[state].is_split.then(|| {
            let mut entries = vec![("name", self.emit_regions_name(at, state))];
            if state != ROOT {
                entries.push(("parent", self.copy_text(at, &self.states[state].name)));
            }
            entries.push(("kind", Value::new_text(at, "parallel")));
            Value::new_table(at, entries)
        })
    }

    fn emit_start(&mut self, state: usize) -> Option<(&'static str, Value)> {
        let Transition { at, targets, actions, .. } = self.states[state].start.take()?;
        let to = self.emit_targets(at, &targets);
        if actions.is_empty() {
            return Some(("start", to));
        }
        Some((
            "start",
            Value::new_table(at, [("to", to), ("action", Value::new_list(at, actions))]),
        ))
    }

    fn emit_contents(&mut self, index: usize) -> Entries {
        let state = &mut self.states[index];
        let (at, mut entries) = (state.at, Vec::new());
        if state.kind != Kind::Plain && !state.is_split {
            entries.push(("kind", Value::new_text(at, Kind::VARIANTS[state.kind as usize])));
        }
        let phases =
            [("Enter", take(&mut state.entry_actions)), ("Exit", take(&mut state.exit_actions))]
                .into_iter()
                .filter(|(_, actions)| !actions.is_empty())
                .map(|(phase, actions)| (phase, Value::new_list(at, actions)));
        let on = Value::new_table(at, phases);
        if !on.entries().is_empty() {
            entries.push(("on", on));
        }
        let transitions = take(&mut state.transitions);
        if !transitions.is_empty() {
            let edges = transitions.into_iter().map(|transition| self.emit_edge(index, transition));
            entries.push(("edges", Value { at, data: Data::List(edges.collect()) }));
        }
        entries
    }

    fn emit_edge(&self, source: usize, transition: Transition) -> Value {
        let Transition { at, trigger, guards, targets, is_external, actions, label } = transition;
        let mut entries = vec![match trigger {
            Trigger::Always => ("always", Value::new_true(at)),
            Trigger::Events(patterns) => {
                let patterns = patterns.into_iter().map(|pattern| Value::new_text(at, pattern));
                ("on_event", Value::new_list(at, patterns.collect()))
            }
            Trigger::Done(state) => ("on_done", self.emit_regions_name(at, state)),
            Trigger::Timeout(key, delay) => (key, delay),
        }];
        if !guards.is_empty() {
            entries.push(("guard", Value::new_list(at, guards)));
        }
        if targets.is_empty() {
            entries.push(("stay", Value::new_true(at)));
        } else if !is_external && targets == [source] {
            entries.push(("to", self.emit_regions_name(at, source)));
        } else {
            entries.push(("to", self.emit_targets(at, &targets)));
            if is_external && self.needs_reenter(source, &targets) {
                entries.push(("reenter", Value::new_true(at)));
            }
        }
        if !actions.is_empty() {
            entries.push(("action", Value::new_list(at, actions)));
        }
        entries.extend(label.map(|label| ("label", Value::new_text(at, label))));
        Value::new_table(at, entries)
    }

    fn emit_targets(&self, at: usize, targets: &[usize]) -> Value {
        let names = targets.iter().map(|&target| self.copy_text(at, &self.states[target].name));
        Value::new_list(at, names.collect())
    }

    /// Returns `false` if an edge without `reenter` exits the same states as an external transition.
    fn needs_reenter(&self, source: usize, targets: &[usize]) -> bool {
        let &[target] = targets else { return true };
        self.is_descendant(target, source)
            || self.is_descendant(source, target)
            || self.is_parallel(self.find_common_ancestor(source, targets))
    }
}
