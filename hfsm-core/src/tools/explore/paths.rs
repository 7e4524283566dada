//! Input sequences: to each state, to each dead end, and over every edge.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::label::describe_situation;
use super::replay::{DETERMINISTIC, Runner, Situation, replay_situations};
use super::{Explorable, Exploration, Input, ValueOf};
use crate::{Chart, Coverage, Definition, StateId, Status, Trace, Trigger};

/// A run from the start, with what to expect after each input. It displays as its trace.
#[non_exhaustive]
pub struct InputPath<D: Chart<Context: Explorable>> {
    /// The inputs after the start, in order.
    pub steps: Vec<PathStep<D>>,
    /// The trace of the run.
    pub trace: String,
}

/// One input of an [`InputPath`], and its result.
#[non_exhaustive]
pub struct PathStep<D: Chart<Context: Explorable>> {
    /// The input to apply.
    pub input: Input<D>,
    /// The `dt` of a tick or a wait; zero for any other input.
    pub elapsed: Duration,
    /// The active states after it, in document order.
    pub active: Vec<D::Name>,
    /// The context after it.
    pub context: ValueOf<D>,
}

/// A situation of a running machine from which no inputs lead to other active states.
#[non_exhaustive]
pub struct DeadEnd<D: Chart<Context: Explorable>> {
    /// The situation, as a [table](super::TransitionTable) describes it.
    pub situation: String,
    /// The shortest path to it.
    pub path: InputPath<D>,
}

impl<D: Chart<Context: Explorable>> Exploration<D> {
    /// Returns each state that occurs, in document order, with the shortest path after which it is active.
    /// For a state that is always left at once, it is the shortest path that passes through it.
    pub fn find_paths_to_states(&self) -> Vec<(D::Name, InputPath<D>)> {
        let (graph, outline) = (&self.graph, self.explorer.chart.outline());
        let mut inputs = vec![None; outline.states().len()];
        replay_situations(&self.explorer, graph, |number, situation| {
            for state in situation.machine.configuration().active_states() {
                inputs[state.index()].get_or_insert_with(|| graph.find_inputs_to(number));
            }
        });
        let is_transient =
            |state: &StateId| self.coverage.has_entered(*state) && inputs[state.index()].is_none();
        let mut transient = Vec::from_iter(outline.states().filter(is_transient));
        if !transient.is_empty() {
            self.replay_coverage(|transition, coverage| {
                for state in transient.extract_if(.., |state| coverage.has_entered(*state)) {
                    inputs[state.index()] =
                        Some(transition.map_or_default(|last| graph.find_inputs_through(last)));
                }
            });
        }
        let states = outline.states().zip(inputs).skip(1).filter(|&(state, _)| D::has_name(state));
        states
            .filter_map(|(state, inputs)| {
                Some((D::name_at(outline, state), self.create_path(&inputs?).0))
            })
            .collect()
    }

    /// Returns a few paths that together take every edge that occurs, defaults aside.
    ///
    /// Each path goes on to the nearest untaken edge until it can reach none, and postpones edges from
    /// which there is no way back. This is a greedy choice, and need not give the fewest paths.
    pub fn find_covering_paths(&self) -> Vec<InputPath<D>> {
        let (explorer, outline) = (&self.explorer, self.explorer.chart.outline());
        // Sorted by transition. The start is `None`.
        let mut taken = Vec::new();
        self.replay_coverage(|transition, coverage| {
            let edges = coverage
                .iter_edges()
                .filter(|&edge| outline.edge(edge).trigger() != Trigger::Default);
            taken.extend(edges.map(|edge| (transition, edge)));
        });
        let mut untaken = BTreeSet::from_iter(taken.iter().map(|&(_, edge)| edge));
        let (ranks, mut paths) = (self.graph.rank_components(), Vec::new());
        while !untaken.is_empty() {
            let (untaken_count, mut situation, mut inputs) = (untaken.len(), 0, Vec::new());
            let mut runner = Runner::new(explorer, Trace::disabled());
            runner.start().expect(DETERMINISTIC);
            untaken.retain(|&edge| !runner.get_coverage_mut().has_taken(edge));
            while let Some((last, extension)) =
                self.graph.find_next_goal(situation, &ranks, |transition| {
                    let rest =
                        &taken[taken.partition_point(|&(other, _)| other < Some(transition))..];
                    let mut edges =
                        rest.iter().take_while(|&&(other, _)| other == Some(transition));
                    edges.any(|(_, edge)| untaken.contains(edge))
                })
            {
                // Under a lossy abstraction, only the paths by which the search found situations are sure
                // to be real. The first extension is such a path, and the others are checked here.
                let has_passed = runner.apply_all(explorer, &extension).is_ok();
                let coverage = runner.get_coverage_mut();
                if !has_passed
                    || untaken.extract_if(.., |&edge| coverage.has_taken(edge)).count() == 0
                {
                    break;
                }
                inputs.extend(extension);
                situation = self.graph.get_target(last);
            }
            assert!(untaken.len() < untaken_count, "{DETERMINISTIC}");
            paths.push(self.create_path(&inputs).0);
        }
        paths
    }

    /// Returns the nearest dead end for each set of active states. A finished machine is not a dead end.
    pub fn find_dead_ends(&self) -> Vec<DeadEnd<D>> {
        let graph = &self.graph;
        // For each situation, a number for its leaves; `None` unless it is running.
        let (mut groups, mut numbers) = (Vec::new(), BTreeMap::new());
        replay_situations(&self.explorer, graph, |_, Situation { machine, .. }| {
            let (leaves, next) =
                (Vec::from_iter(machine.configuration().leaves(StateId::ROOT)), numbers.len());
            groups.push(
                (machine.status() == Status::Running)
                    .then(|| *numbers.entry(leaves).or_insert(next)),
            );
        });
        let is_exit = |situation: usize| {
            let mut targets =
                graph.get_transitions(situation).map(|transition| graph.get_target(transition));
            groups[situation].is_none() || targets.any(|target| groups[target] != groups[situation])
        };
        let mut reported = BTreeSet::new();
        let dead_ends =
            graph.find_trapped(is_exit).filter(|&situation| reported.insert(groups[situation]));
        Vec::from_iter(dead_ends.map(|situation| {
            let (path, end) = self.create_path(&graph.find_inputs_to(situation));
            DeadEnd { situation: describe_situation(&self.explorer, &self.precision, &end), path }
        }))
    }

    /// Calls `visit` with what the start covers, as `None`, and then with what each transition does.
    fn replay_coverage(&self, mut visit: impl FnMut(Option<usize>, &Coverage)) {
        let mut runner = Runner::new(&self.explorer, Trace::disabled());
        replay_situations(&self.explorer, &self.graph, |number, situation| {
            if number == 0 {
                runner.start().expect(DETERMINISTIC);
                visit(None, runner.get_coverage_mut());
            }
            for (transition, input) in self.graph.get_transitions(number).zip(&self.explorer.inputs)
            {
                runner.copy_from(situation);
                runner.get_coverage_mut().clear();
                runner.apply(input).expect(DETERMINISTIC);
                visit(Some(transition), runner.get_coverage_mut());
            }
        });
    }

    /// Runs the inputs at `indices`, and returns their path and the situation at its end.
    fn create_path(&self, indices: &[usize]) -> (InputPath<D>, Runner<D>) {
        let mut runner = Runner::new(&self.explorer, self.explorer.create_trace());
        runner.start().expect(DETERMINISTIC);
        let steps = Vec::from_iter(indices.iter().map(|&index| {
            let bound = &self.explorer.inputs[index];
            let elapsed = match bound.input {
                Input::Tick(dt) => dt,
                Input::WaitForTimer => runner.machine.next_timeout().unwrap_or_default(),
                _ => Duration::ZERO,
            };
            runner.apply(bound).expect(DETERMINISTIC);
            let (active, context) = (runner.machine.active().collect(), runner.context.clone());
            PathStep { input: bound.input.clone(), elapsed, active, context }
        }));
        (InputPath { steps, trace: runner.get_trace_mut().to_string() }, runner)
    }
}

impl<D: Chart<Context: Explorable>> fmt::Display for InputPath<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.trace)
    }
}

/// Lists the inputs.
impl<D: Chart<Context: Explorable>> fmt::Debug for InputPath<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps.iter().map(|step| &step.input)).finish()
    }
}

impl<D: Chart<Context: Explorable>> fmt::Debug for PathStep<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PathStep").field("input", &self.input))
            .field("elapsed", &self.elapsed)
            .field("active", &self.active)
            .finish_non_exhaustive()
    }
}

impl<D: Chart<Context: Explorable>> fmt::Debug for DeadEnd<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeadEnd")
            .field("situation", &self.situation)
            .field("path", &self.path)
            .finish()
    }
}
