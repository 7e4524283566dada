//! The breadth-first search.
//!
//! Most of a large search's time would go into cache misses in the visited set. So it runs a batch of
//! transitions first, and then looks their results up together, which lets those misses overlap.

use alloc::collections::{BTreeSet, VecDeque};
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::graph::Graph;
use super::precision::SearchPrecision;
use super::replay::{Runner, Situation, catch_panic};
use super::visited::{HashedKey, VisitedSet};
use super::{
    Explorable, Exploration, ExploreError, Explorer, Failure, Property, PropertyKind, SearchLimit,
};
use crate::runtime::ReadLog;
use crate::{Chart, Coverage, Definition, Error, OpaqueData, Trace};

/// A batch takes further situations from the frontier until it has this many successors.
const BATCH_SIZE: usize = 16;

/// Why a search ended before it had expanded every situation.
enum Stop {
    /// The next transition of the graph failed, or the start if the graph is empty.
    Failed(Failure),
    /// The successor at this index would pass the limit.
    CutOff(SearchLimit, usize),
    Invalid(ExploreError),
}

/// The result of one transition.
struct Successor<D: Chart<Context: Explorable>> {
    runner: Runner<D>,
    key: HashedKey,
}

struct Search<'a, D: Chart<Context: Explorable>> {
    explorer: &'a Explorer<D>,
    reads: &'a ReadLog,
    precision: SearchPrecision<D>,
    /// The first `successor_count` belong to the current batch.
    successors: Vec<Successor<D>>,
    successor_count: usize,
    /// For each transition of the batch, its source and whether it has a successor or changed nothing.
    batch: Vec<(u32, bool)>,
    visited: VisitedSet,
    graph: Graph,
    /// The situations that are not expanded yet.
    frontier: VecDeque<Situation<D>>,
    /// Expanded situations, whose memory is reused.
    spares: Vec<Situation<D>>,
    /// For each `always_reachable` property, whether it holds in each situation.
    goals: Vec<(&'a Property<D>, Vec<bool>)>,
    /// How many inputs lead to the situations that are being found, and the number of the first of them.
    depth: u32,
    level_start: u32,
}

pub(super) fn run_search<D: Chart<Context: Explorable>>(explorer: &Explorer<D>) -> Exploration<D> {
    let reads = Arc::new(ReadLog::new(explorer.chart.outline().states().len()));
    loop {
        reads.clear_changed();
        let mut search = Search::new(explorer, &reads);
        let result = stop_on_panic(|| search.run());
        if !reads.has_changed() {
            return search.finish(result.err());
        }
    }
}

fn stop_on_panic(call: impl FnOnce() -> Result<(), Stop>) -> Result<(), Stop> {
    catch_panic(call).map_err(Stop::Failed)?
}

impl<'a, D: Chart<Context: Explorable>> Search<'a, D> {
    fn new(explorer: &'a Explorer<D>, reads: &'a Arc<ReadLog>) -> Self {
        let successors = (0..BATCH_SIZE + explorer.inputs.len()).map(|_| {
            let mut runner = Runner::new(explorer, Trace::disabled());
            runner.machine.queues.set_read_log(Arc::clone(reads));
            Successor { runner, key: HashedKey::default() }
        });
        let goals =
            explorer.properties.iter().filter(|goal| goal.kind == PropertyKind::AlwaysReachable);
        Self {
            explorer,
            reads,
            precision: SearchPrecision::new(&explorer.chart, reads, explorer.limits.age),
            successors: successors.collect(),
            successor_count: 0,
            batch: Vec::new(),
            visited: VisitedSet::new(),
            graph: Graph::new(explorer.inputs.len()),
            frontier: VecDeque::new(),
            spares: Vec::new(),
            goals: goals.map(|goal| (&**goal, Vec::new())).collect(),
            depth: 0,
            level_start: 0,
        }
    }

    /// Also returns early if a value that the keys omit has been read, which voids the search.
    fn run(&mut self) -> Result<(), Stop> {
        validate(self.explorer).map_err(Stop::Invalid)?;
        self.successors[0].runner.start()?;
        self.add_successor()?;
        self.successors[0].key.update_hash();
        self.insert_successor(0)?;
        while !self.frontier.is_empty() && !self.reads.has_changed() {
            // The transitions before a failed one may fail too, and come first.
            let result = stop_on_panic(|| self.expand_batch());
            self.insert_batch()?;
            result?;
        }
        Ok(())
    }

    /// Applies every input to the next situations of the frontier.
    fn expand_batch(&mut self) -> Result<(), Stop> {
        self.batch.clear();
        self.successor_count = 0;
        let mut number = (self.graph.situation_count() - self.frontier.len()) as u32;
        while self.successor_count < BATCH_SIZE
            && let Some(source) = self.frontier.pop_front()
        {
            let mut has_changed = true;
            for input in &self.explorer.inputs {
                let runner = &mut self.successors[self.successor_count].runner;
                if has_changed {
                    runner.copy_from(&source);
                }
                has_changed = runner.apply(input)?;
                if has_changed {
                    if input.is_tick() {
                        check_invariants(self.explorer, runner, PropertyKind::InvariantAfterTick)?;
                    }
                    self.add_successor()?;
                }
                self.batch.push((number, has_changed));
            }
            self.spares.push(source);
            number += 1;
        }
        Ok(())
    }

    /// Computes the key of the next successor, and adds it to the batch.
    #[inline]
    fn add_successor(&mut self) -> Result<(), OpaqueData> {
        let Successor { runner, key: HashedKey { key, .. } } =
            &mut self.successors[self.successor_count];
        key.0.clear();
        self.explorer.comparator.write_key(&runner.machine, &self.precision, key)?;
        self.explorer.context_view.write_key(&runner.context, key);
        self.successor_count += 1;
        Ok(())
    }

    fn insert_batch(&mut self) -> Result<(), Stop> {
        let successors = &mut self.successors[..self.successor_count];
        successors.iter_mut().for_each(|successor| successor.key.update_hash());
        self.visited.prefetch(successors.iter().map(|successor| &successor.key));
        let mut successor_index = 0;
        for index in 0..self.batch.len() {
            let (source, has_successor) = self.batch[index];
            if source == self.level_start {
                (self.depth, self.level_start) =
                    (self.depth + 1, self.graph.situation_count() as u32);
            }
            let target =
                if has_successor { self.insert_successor(successor_index)? } else { source };
            successor_index += usize::from(has_successor);
            self.graph.add_transition(target);
        }
        Ok(())
    }

    /// Returns the number of the successor at `index`, which is checked and queued if it is new.
    #[inline]
    fn insert_successor(&mut self, index: usize) -> Result<u32, Stop> {
        let Successor { runner, key } = &self.successors[index];
        let (number, is_new) = self.visited.insert(key);
        if is_new {
            check_invariants(self.explorer, runner, PropertyKind::Invariant)?;
            self.check_limits(key.key.0.len()).map_err(|limit| Stop::CutOff(limit, index))?;
            for (goal, flags) in &mut self.goals {
                flags.push((goal.predicate)(&runner.machine, &runner.context));
            }
            match self.spares.pop() {
                Some(spare) => self.frontier.push_back_mut(spare).copy_from(runner),
                None => self.frontier.push_back(runner.clone_unobserved()),
            }
            self.graph.add_situation();
        }
        Ok(number)
    }

    /// Fails if one more situation would pass a limit. The heap memory of a stored situation is not
    /// visible, so `key_length` stands in for it.
    #[inline]
    fn check_limits(&self, key_length: usize) -> Result<(), SearchLimit> {
        let limits = &self.explorer.limits;
        let byte_count = self.visited.count_bytes()
            + self.graph.count_bytes()
            + self.graph.situation_count() * self.goals.len()
            + (self.frontier.capacity() + self.spares.capacity()) * size_of::<Situation<D>>()
            + (self.frontier.len() + self.spares.len()) * key_length;
        if self.graph.situation_count() >= limits.situations as usize {
            Err(SearchLimit::Situations(limits.situations))
        } else if self.depth > limits.depth {
            Err(SearchLimit::Depth(limits.depth))
        } else if byte_count > limits.bytes {
            Err(SearchLimit::Memory(limits.bytes))
        } else {
            Ok(())
        }
    }

    fn finish(self, stop: Option<Stop>) -> Exploration<D> {
        let Self { explorer, reads, precision, successors, graph, goals, depth, .. } = self;
        // The reachability check can then reuse their memory.
        drop((self.visited, self.frontier, self.spares));
        let mut coverage = Coverage::new();
        successors
            .iter()
            .for_each(|successor| coverage.merge(&successor.runner.machine.observer().1));
        let mut exploration =
            Exploration { explorer: explorer.clone(), precision, graph, coverage, error: None };
        exploration.error = match stop {
            Some(Stop::Failed(failure)) => Some(exploration.describe_next_transition(failure)),
            Some(Stop::Invalid(error)) => Some(error),
            Some(Stop::CutOff(limit, index)) => exploration.check_goals(&goals).or_else(|| {
                Some(exploration.describe_cut_off(limit, depth, &successors[index].runner, reads))
            }),
            None => exploration.check_goals(&goals),
        };
        exploration
    }
}

#[inline]
fn check_invariants<D: Chart<Context: Explorable>>(
    explorer: &Explorer<D>,
    Situation { machine, context }: &Runner<D>,
    kind: PropertyKind,
) -> Result<(), Stop> {
    let mut invariants = explorer.properties.iter().filter(|invariant| invariant.kind == kind);
    match invariants.find(|invariant| !(invariant.predicate)(machine, context)) {
        Some(invariant) => Err(Stop::Failed(Failure::Invariant(invariant.name.clone()))),
        None => Ok(()),
    }
}

fn validate<D: Chart<Context: Explorable>>(explorer: &Explorer<D>) -> Result<(), ExploreError> {
    let mut names = BTreeSet::new();
    if let Some(input) = explorer.inputs.iter().find(|input| !names.insert(&input.name)) {
        return Err(ExploreError::DuplicateInput { name: input.name.clone() });
    }
    let has_tick = explorer.inputs.iter().any(|input| input.is_tick());
    match explorer
        .properties
        .iter()
        .find(|property| property.kind == PropertyKind::InvariantAfterTick)
    {
        Some(invariant) if !has_tick => {
            Err(ExploreError::NoTickInput { name: invariant.name.clone() })
        }
        _ => Ok(()),
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(Failure::Error(error))
    }
}

impl From<OpaqueData> for Stop {
    fn from(error: OpaqueData) -> Self {
        Self::Invalid(error.into())
    }
}
