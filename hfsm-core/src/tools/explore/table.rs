//! The transition table.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::label::Label;
use super::replay::{DETERMINISTIC, Runner, replay_situations};
use super::{Explorable, Exploration};
use crate::Chart;

/// Every transition of an exploration that does something, for `insta::assert_snapshot!`.
///
/// Rows are sorted by the active states in document order, then by the rest of the situation, then by
/// input as declared. Nothing is numbered or aligned, so an edit changes only the rows that it affects.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct TransitionTable {
    /// The start, whose `from` is empty, and then the transitions.
    pub rows: Vec<TableRow>,
    /// Why the exploration did not pass; `None` if it did.
    pub error: Option<String>,
}

/// One row of a [`TransitionTable`].
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct TableRow {
    /// The situation before the input: its leaves, its other values in brackets, and its context after `|`.
    pub from: String,
    /// The name of the input.
    pub input: String,
    /// The situation after it, without the context if that is unchanged.
    pub to: String,
    /// The hooks that ran and, after `#`, the switches and vetoes, as in a [`Trace`](crate::Trace).
    pub effects: String,
}

impl<D: Chart<Context: Explorable>> Exploration<D> {
    /// Builds the table of all transitions, except those that change nothing, run no hook and meet no veto.
    pub fn build_table(&self) -> TransitionTable {
        let Self { explorer, precision, graph, .. } = self;
        let mut runner = Runner::new(explorer, explorer.create_trace());
        let (mut labels, mut transitions, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        replay_situations(explorer, graph, |number, situation| {
            let label = labels.push_mut(Label::new(explorer, precision, situation));
            if number == 0 {
                runner.start().expect(DETERMINISTIC);
                let (to, effects) = (
                    format!("{}{}", label.machine, label.context),
                    runner.get_trace_mut().take_effects(),
                );
                rows.push(TableRow { from: String::new(), input: "start".into(), to, effects });
            }
            for (transition, input) in graph.get_transitions(number).zip(&explorer.inputs) {
                runner.copy_from(situation);
                runner.apply(input).expect(DETERMINISTIC);
                let (target, effects) =
                    (graph.get_target(transition), runner.get_trace_mut().take_effects());
                if target != number || !effects.is_empty() {
                    transitions.push((number, &input.name, target, effects));
                }
            }
        });
        transitions.sort_by_key(|&(source, ..)| &labels[source]);
        rows.extend(transitions.into_iter().map(|(source, input, target, effects)| {
            let (from, to) = (&labels[source], &labels[target]);
            let context = if to.context == from.context { "" } else { &to.context };
            TableRow {
                from: format!("{}{}", from.machine, from.context),
                input: input.clone(),
                to: format!("{}{context}", to.machine),
                effects,
            }
        }));
        TransitionTable { rows, error: self.summarize_error() }
    }
}

impl fmt::Display for TransitionTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.iter().try_for_each(|error| writeln!(f, "incomplete: {error}"))?;
        for group in self.rows.chunk_by(|left, right| left.from == right.from) {
            let indent = if group[0].from.is_empty() { "" } else { "  " };
            if !group[0].from.is_empty() {
                writeln!(f, "\n{}", group[0].from)?;
            }
            for TableRow { input, to, effects, .. } in group {
                let separator = match effects.chars().next() {
                    None => "",
                    Some('#') => "  ",
                    Some(_) => ": ",
                };
                writeln!(f, "{indent}{input} -> {to}{separator}{effects}")?;
            }
        }
        Ok(())
    }
}
