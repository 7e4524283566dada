//! A machine's state in terms of a [`Schema`](super::Schema), so that another chart can interpret it.
//!
//! With the `serde` feature these types are part of save format 2, whose fields cannot change. New
//! data goes into an [`Extension`].

use alloc::vec::Vec;

#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use super::schema::{Extension, SchemaBuilder, StateIndex};
use crate::chart::{EdgeId, Features, Kind, StateId};
#[cfg(feature = "serde")]
use crate::codec::portable::{Bytes, decimal, deserialize_u32};
use crate::program::Program;
use crate::runtime::{self, Configuration, Status, View};

/// Everything that a machine keeps between calls, except its clock.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct Snapshot {
    #[cfg_attr(feature = "serde", serde(with = "SavedStatus"))]
    pub status: Status,
    /// The next tick looks for pending first phases, which it may do even if none is left.
    pub has_pending_entries: bool,
    /// Only a root with hooks or edges has a visit.
    pub root: Option<Visit>,
    /// Parents come before their children.
    pub active: Vec<Visit>,
    /// The oldest push first.
    pub stack: Vec<StackFrame>,
    pub history: Vec<HistoryRecord>,
    pub previous: Option<StateIndex>,
    /// Empty for a chart without regions.
    pub lanes: Vec<Lane>,
    pub parked: Option<ParkedRequest>,
    pub extensions: Vec<Extension>,
}

#[cfg(feature = "serde")]
#[derive(Serialize, Deserialize)]
#[serde(remote = "Status", rename = "Status")]
pub(crate) enum SavedStatus {
    Fresh,
    Running,
    Stopped,
    Finished,
}

/// An active or suspended state.
#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct Visit {
    pub state: StateIndex,
    #[cfg_attr(feature = "serde", serde(with = "decimal"))]
    /// Negative just after a timer that fired early has entered the state.
    pub age: i64,
    pub phase: Phase,
    /// One for each timer of the state's entry in the schema; none in a finished machine.
    pub deadlines: Vec<Deadline>,
    /// Only a save fills this in. A live machine's data moves without being encoded.
    #[cfg(feature = "serde")]
    pub data: Option<Bytes>,
}

/// What a state gets on its next tick.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) enum Phase {
    /// The update phase, under a rule that does not count.
    Steady,
    /// Its first phase.
    EntryPending,
    /// The phase at `index` in the schema, which it has had `tick_count` times in a row.
    Counted {
        #[cfg_attr(feature = "serde", serde(deserialize_with = "deserialize_u32"))]
        index: u32,
        #[cfg_attr(feature = "serde", serde(deserialize_with = "deserialize_u32"))]
        tick_count: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) enum Deadline {
    /// The timer has fired, its delay is not computed yet, or it is a countdown that has not started.
    Disarmed,
    /// The state's age at which the timer is due or, for a count of ticks, how many are left.
    Due(#[cfg_attr(feature = "serde", serde(with = "decimal"))] i64),
}

#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct StackFrame {
    pub pushed: StateIndex,
    /// One branch of the tree, parents before their children.
    pub suspended: Vec<Visit>,
}

/// What the history states of `parent` would restore.
#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct HistoryRecord {
    pub parent: StateIndex,
    pub states: Vec<StateIndex>,
}

/// The previous state of one lane. A lane that no region is using is known only by its position.
#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct Lane {
    pub region: Option<StateIndex>,
    pub previous: Option<StateIndex>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub(crate) struct ParkedRequest {
    pub target: StateIndex,
    pub vetoed_by: StateIndex,
}

impl Snapshot {
    /// Overwrites this snapshot with the machine in `view`, without its data, reusing the memory.
    pub fn capture<P: Program>(&mut self, view: &View<'_, P>, builder: &mut SchemaBuilder) {
        let (outline, configuration, header) = (view.outline(), view.configuration(), view.header);
        (self.status, self.has_pending_entries) = (header.status(), header.has_pending_entries());

        self.root = None;
        self.active.clear();
        configuration.active_states().for_each(|state| {
            let visit = capture_visit(view, builder, state, configuration.visit(state));
            if state == StateId::ROOT { self.root = Some(visit) } else { self.active.push(visit) }
        });
        self.stack.clear();
        for frame in view.stack().frames() {
            let pushed = builder.intern_state(outline, frame.pushed());
            let capture = |state| capture_visit(view, builder, state, frame.visit(state));
            self.stack
                .push(StackFrame { pushed, suspended: frame.states().map(capture).collect() });
        }
        self.history.clear();
        for parent in configuration.parents_with_history() {
            self.history.push(capture_history(configuration, builder, parent));
        }

        let mut intern = |state| builder.intern_state(outline, state);
        self.previous = configuration.previous_near(StateId::ROOT).unless_root().map(&mut intern);
        self.lanes.clear();
        for lane in if outline.has(Features::REGIONS) { 0..outline.lane_count() } else { 0..0 } {
            self.lanes.push(Lane {
                region: outline
                    .node(configuration.leaf(lane))
                    .region
                    .unless_root()
                    .map(&mut intern),
                previous: configuration.previous_in(lane).unless_root().map(&mut intern),
            });
        }
        self.parked = view.queues.parked().map(|parked| ParkedRequest {
            target: intern(parked.target),
            vetoed_by: intern(parked.vetoed_by),
        });
    }
}

#[inline(always)]
fn capture_visit<P: Program>(
    view: &View<'_, P>,
    builder: &mut SchemaBuilder,
    state: StateId,
    visit: runtime::Visit<'_>,
) -> Visit {
    let outline = view.outline();
    let mut captured = Visit::new(builder.intern_state(outline, state), visit.get_signed_age());
    // A finished machine reports its final state, but that visit is over.
    if view.header.status() == Status::Running {
        captured.phase = match outline.has(Features::STORED_PHASES).then(|| visit.progress()) {
            Some(progress) if progress.is_entry_pending => Phase::EntryPending,
            Some(progress) if !view.program.rule().steady => {
                Phase::Counted { index: progress.phase.into(), tick_count: progress.tick_count }
            }
            _ => Phase::Steady,
        };
        for timer in outline.node(state).timer_range().map(EdgeId) {
            captured
                .deadlines
                .push(visit.get_deadline(timer).map_or(Deadline::Disarmed, Deadline::Due));
        }
        for index in 0..visit.get_countdown_count() {
            captured
                .deadlines
                .push(visit.get_countdown_end(index).map_or(Deadline::Disarmed, Deadline::Due));
        }
    }
    captured
}

impl Visit {
    /// A visit in the update phase, without deadlines or data.
    #[inline]
    pub(super) fn new(state: StateIndex, age: i64) -> Self {
        Self {
            state,
            age,
            phase: Phase::Steady,
            deadlines: Vec::new(),
            #[cfg(feature = "serde")]
            data: None,
        }
    }
}

fn capture_history(
    configuration: Configuration<'_>,
    builder: &mut SchemaBuilder,
    parent: StateId,
) -> HistoryRecord {
    let outline = configuration.outline();
    // Shallow history does not depend on the leaves, and should outlive their removal.
    let is_deep = outline.children(parent).any(|child| outline.kind(child) == Kind::DeepHistory);
    let get_restored = |leaf| if is_deep { leaf } else { outline.child_towards(parent, leaf) };
    let restored = configuration.recorded_leaves(parent).map(get_restored);
    let mut states = Vec::from_iter(restored.map(|state| builder.intern_state(outline, state)));
    states.dedup();
    HistoryRecord { parent: builder.intern_state(outline, parent), states }
}
