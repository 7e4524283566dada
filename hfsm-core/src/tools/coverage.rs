//! Which parts of a chart some runs have left untried.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::{Call, EdgeId, Name, Observer, Outline, Reason, Record, StateId, Trigger};

/// Notes which states of one chart were entered and which declared edges were taken.
///
/// A machine that [migrates](crate::Machine::migrate) to another chart begins counting anew.
///
/// ```
/// use hfsm_core::{Coverage, Life, Machine, Statechart, States};
///
/// let mut states = States::<Life>::new();
/// states.add("Off").after_ticks(1, "On");
/// states.add("On").after_ticks(9, "Broken");
/// states.add("Broken");
///
/// let mut lamp = Machine::new(states.chart(Statechart)?).observed_by(Coverage::new());
/// lamp.tick(&mut (), Default::default())?;
/// let missed = lamp.observer().missed(lamp.outline());
/// assert_eq!(missed.states, ["Broken"]);
/// assert_eq!(missed.edges, ["On: after 9 ticks -> Broken"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default, Debug)]
pub struct Coverage {
    states: IndexSet,
    edges: IndexSet,
}

/// A flag for each index, so that an exploration inserts with one store.
#[derive(Clone, Default, Debug)]
struct IndexSet(Vec<bool>);

impl IndexSet {
    #[inline]
    fn insert(&mut self, index: usize) {
        if index >= self.0.len() {
            core::hint::cold_path();
            self.0.resize(index + 1, false);
        }
        self.0[index] = true;
    }

    fn contains(&self, index: usize) -> bool {
        self.0.get(index) == Some(&true)
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&index| self.0[index])
    }
}

/// What no run has tried, in document order. It displays as one line for each entry.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Missed {
    /// The states that were never entered. History never is, and is not listed.
    pub states: Vec<Name>,
    /// The edges that were never taken, such as `Walk: after 2s -> Idle`. Defaults are not listed.
    pub edges: Vec<String>,
}

impl Coverage {
    /// Nothing is covered yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds what another run of the same chart has covered.
    pub fn merge(&mut self, other: &Self) {
        other.states.iter().for_each(|index| self.states.insert(index));
        other.edges.iter().for_each(|index| self.edges.insert(index));
    }

    /// What is left to cover of `chart`, which must be the chart that ran.
    pub fn missed(&self, chart: &Outline) -> Missed {
        let states = (chart.states().skip(1))
            .filter(|state| !self.has_entered(*state) && !chart.kind(*state).is_history())
            .map(|state| chart.name(state).clone());
        let edges = (chart.edges().filter(|edge| !self.has_taken(*edge)))
            .filter(|&edge| chart.edge(edge).trigger() != Trigger::Default)
            .map(|edge| {
                let source = chart.name(chart.edge(edge).source());
                alloc::format!("{source}: {}", edge_text(chart, edge))
            });
        Missed { states: states.collect(), edges: edges.collect() }
    }

    pub(super) fn has_entered(&self, state: StateId) -> bool {
        self.states.contains(state.index())
    }

    pub(super) fn has_taken(&self, edge: EdgeId) -> bool {
        self.edges.contains(edge.index())
    }

    /// The edges that were taken.
    pub(super) fn iter_edges(&self) -> impl Iterator<Item = EdgeId> {
        self.edges.iter().map(|index| EdgeId(index as u32))
    }

    /// Empties this coverage, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.states.0.clear();
        self.edges.0.clear();
    }

    /// Counts the `may_switch_to` edges that declare a switch which a hook has made.
    fn credit_hook(&mut self, chart: &Outline, asker: StateId, target: StateId) {
        for edge in chart.edges_from(asker) {
            if chart.edge(edge).trigger() == Trigger::Hook && chart.targets(edge) == [target] {
                self.edges.insert(edge.index());
            }
        }
    }
}

impl Observer for Coverage {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        match record {
            Record::Call(Call::Migrate) => self.clear(),
            Record::Entered(state) => self.states.insert(state.index()),
            Record::Took(edge) => self.edges.insert(edge.index()),
            Record::Switch {
                to, reason: Reason::Check(asker) | Reason::Request(asker), ..
            } => {
                self.credit_hook(chart, asker, to);
            }
            // A parked request no longer says who asked, but it comes from the chain that it leaves.
            Record::Switch { from, to, reason: Reason::Parked } => {
                ancestry(chart, from).for_each(|asker| self.credit_hook(chart, asker, to));
            }
            _ => {}
        }
    }
}

impl Missed {
    /// Whether everything was covered.
    pub fn is_empty(&self) -> bool {
        self.states.is_empty() && self.edges.is_empty()
    }
}

impl fmt::Display for Missed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.states.iter().try_for_each(|state| writeln!(f, "never entered: {state}"))?;
        self.edges.iter().try_for_each(|edge| writeln!(f, "never taken: {edge}"))
    }
}

/// An edge with its targets, such as `after 2s -> Idle`.
pub(super) fn edge_text(chart: &Outline, edge: EdgeId) -> String {
    let mut text = chart.explain(Reason::Edge(edge)).to_string();
    for (index, &target) in chart.targets(edge).iter().enumerate() {
        text.extend([if index == 0 { " -> " } else { ", " }, chart.name(target).as_str()]);
    }
    text
}

/// `state`, its parent, and so on up to the root.
pub(super) fn ancestry(chart: &Outline, state: StateId) -> impl Iterator<Item = StateId> {
    core::iter::successors(Some(state), |&state| chart.parent(state))
}
