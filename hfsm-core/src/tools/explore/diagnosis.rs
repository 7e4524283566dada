//! Turns the reason why a search ended into an [`ExploreError`].

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::time::Duration;

use super::label::describe_situation;
use super::replay::{Runner, catch_panic};
use super::script::format_scenario;
use super::{
    Counterexample, Explorable, Exploration, ExploreError, Failure, Property, SearchLimit,
};
use crate::runtime::{Read, ReadLog};
use crate::{Chart, Definition};

impl<D: Chart<Context: Explorable>> Exploration<D> {
    /// Returns the counterexample for the first transition that the graph lacks, or for the start.
    pub(super) fn describe_next_transition(&self, failure: Failure) -> ExploreError {
        let inputs = match self.graph.situation_count() {
            0 => Vec::new(),
            _ => self.graph.find_inputs_through(self.graph.transition_count()),
        };
        self.create_counterexample(failure, &inputs)
    }

    /// Returns the counterexample for the nearest situation from which one of `goals` is unreachable.
    /// Each goal comes with whether it holds in each situation.
    pub(super) fn check_goals(&self, goals: &[(&Property<D>, Vec<bool>)]) -> Option<ExploreError> {
        let trapped = goals.iter().filter_map(|(goal, flags)| {
            Some((self.graph.find_trapped(|situation| flags[situation]).next()?, &goal.name))
        });
        let (situation, name) = trapped.min_by_key(|&(situation, _)| situation)?;
        let inputs = self.graph.find_inputs_to(situation);
        Some(self.create_counterexample(Failure::Unreachable(name.clone()), &inputs))
    }

    fn create_counterexample(&self, failure: Failure, inputs: &[usize]) -> ExploreError {
        let explorer = &self.explorer;
        let mut runner = Runner::new(explorer, explorer.create_trace());
        let result = catch_panic(|| runner.start())
            .and_then(|result| result.map_err(Failure::Error))
            .and_then(|()| runner.apply_all(explorer, inputs));
        // The panic may have come from the function that abstracts the context.
        let has_panicked =
            matches!((&failure, result), (Failure::Panic(_), _) | (_, Err(Failure::Panic(_))));
        ExploreError::Failed(Box::new(Counterexample {
            inputs: inputs.iter().map(|&index| explorer.inputs[index].name.clone()).collect(),
            trace: runner.get_trace_mut().to_string(),
            situation: (!has_panicked)
                .then(|| describe_situation(explorer, &self.precision, &runner)),
            scenario: format_scenario(explorer, inputs),
            failure,
        }))
    }

    /// `last` is the situation that passed `limit`, after `depth` inputs.
    pub(super) fn describe_cut_off(
        &self,
        limit: SearchLimit,
        depth: u32,
        last: &Runner<D>,
        reads: &ReadLog,
    ) -> ExploreError {
        let (explorer, outline) = (&self.explorer, self.explorer.chart.outline());
        let is_unbounded =
            |&state: &_| explorer.limits.age == Duration::MAX && reads.contains(Read::Age(state));
        ExploreError::CutOff {
            limit,
            situation_count: self.graph.situation_count(),
            depth: depth as usize,
            last_situation: describe_situation(explorer, &self.precision, last),
            aged_states: outline
                .states()
                .filter(is_unbounded)
                .map(|state| outline.name(state).clone())
                .collect(),
        }
    }
}
