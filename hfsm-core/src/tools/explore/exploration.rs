//! The result of a search.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::graph::Graph;
use super::precision::SearchPrecision;
use super::replay::replay_situations;
use super::{Explorable, ExploreError, Explorer, ValueOf};
use crate::{Chart, Coverage, Definition, Machine, Missed};

/// The situations that an [`Explorer`] has found, and the transitions between them.
///
/// It displays as a report: its size, its dead ends, and the states and edges that never occur.
/// It stores no machines, so the methods that return tables and paths run the hooks again.
#[must_use]
pub struct Exploration<D: Chart<Context: Explorable>> {
    pub(super) explorer: Explorer<D>,
    pub(super) precision: SearchPrecision<D>,
    pub(super) graph: Graph,
    pub(super) coverage: Coverage,
    pub(super) error: Option<ExploreError>,
}

impl<D: Chart<Context: Explorable>> Exploration<D> {
    /// Returns why [`explore_partially`](Explorer::explore_partially) did not pass; `None` if it did.
    pub fn get_error(&self) -> Option<&ExploreError> {
        self.error.as_ref()
    }

    /// How many distinct situations were found.
    pub fn situation_count(&self) -> usize {
        self.graph.situation_count()
    }

    /// How many pairs of a situation and an input were tried.
    pub fn transition_count(&self) -> usize {
        self.graph.transition_count()
    }

    /// How many inputs the farthest situation needs.
    pub fn depth(&self) -> usize {
        self.graph.find_inputs_to(self.situation_count().saturating_sub(1)).len()
    }

    /// Returns the states that no run enters, and the edges that none takes.
    pub fn find_missed(&self) -> Missed {
        self.coverage.missed(self.explorer.chart.outline())
    }

    /// Calls `visit` with the machine and the context of each situation, nearest first.
    pub fn for_each_situation(&self, mut visit: impl FnMut(&Machine<D>, &ValueOf<D>)) {
        replay_situations(&self.explorer, &self.graph, |_, situation| {
            visit(&situation.machine, &situation.context);
        });
    }

    /// The first line of the error, for the outputs that must not look complete.
    pub(super) fn summarize_error(&self) -> Option<String> {
        Some(self.error.as_ref()?.to_string().lines().next()?.to_string())
    }
}

impl<D: Chart<Context: Explorable>> fmt::Display for Exploration<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summarize_error().iter().try_for_each(|error| writeln!(f, "incomplete: {error}"))?;
        let (situation_count, transition_count) = (self.situation_count(), self.transition_count());
        writeln!(
            f,
            "situations: {situation_count}, transitions: {transition_count}, depth: {}",
            self.depth()
        )?;
        for dead_end in self.find_dead_ends() {
            let inputs =
                Vec::from_iter(dead_end.path.steps.iter().map(|step| step.input.to_string()));
            let inputs = if inputs.is_empty() { "the start".into() } else { inputs.join(", ") };
            writeln!(f, "dead end: {} (after {inputs})", dead_end.situation)?;
        }
        self.find_missed().fmt(f)
    }
}

impl<D: Chart<Context: Explorable>> fmt::Debug for Exploration<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Exploration").field("situation_count", &self.situation_count()))
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
