//! Lists everything in a machine that can affect its later behavior.
//!
//! Comparison, hashing and exploration all read a machine through [`visit_parts`], so anything new that
//! outlasts a call needs a [`Part`].

use core::any::Any;

use crate::chart::{Countdown, CountdownKind, EdgeId, Features, Kind, Outline, StateId, Trigger};
use crate::machine::Machine;
use crate::program::{Chart, Definition, Program};
use crate::runtime::{
    Configuration, ParkedRequest, PostponedEvent, Progress, QueueAccess, Slots, Status, Visit,
};

/// One value of a machine. Times are relative, so they do not depend on the clock.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "testing"), expect(dead_code, reason = "keys imply some ids by position"))]
pub(crate) enum Part<'a> {
    Header {
        status: Status,
        is_poisoned: bool,
        has_pending_entries: bool,
    },
    Leaf(StateId),
    /// A frame of the stack. Its `Suspended` states and their visits follow.
    Pushed(StateId),
    Suspended(StateId),
    /// Omitted if the age is zero or does not count.
    Age {
        state: StateId,
        nanos: i64,
    },
    Phase {
        state: StateId,
        progress: Progress,
    },
    /// `remaining` is in nanoseconds or ticks, negative if overdue, and `None` if disarmed.
    Timer {
        edge: EdgeId,
        remaining: Option<i64>,
    },
    /// The delay that an `after_with` edge has computed.
    Delay {
        edge: EdgeId,
        nanos: i64,
    },
    /// Omitted if it has not been started, or is a cooldown that has elapsed.
    Countdown {
        countdown: &'a Countdown,
        time_left: u64,
    },
    Data {
        state: StateId,
        value: &'a dyn Any,
    },
    History {
        parent: StateId,
        restored: StateId,
    },
    /// `lane` is `None` for the whole machine.
    Previous {
        lane: Option<u16>,
        state: StateId,
    },
    Parked(ParkedRequest),
    Postponed(PostponedEvent<&'a dyn Any>),
}

/// Decides how exactly the values that grow without bound are listed.
pub(crate) trait Precision {
    /// If `false`, overdue timeouts are all equal, unless their order depends on how late they are.
    const HAS_LATENESS: bool;

    fn has_previous(&self) -> bool;
    /// Ages of `state` above this many nanoseconds are equal.
    fn get_max_age(&self, state: StateId) -> i64;
    /// Returns `true` if it matters how often in a row the phase at `phase_index` was delivered.
    fn has_tick_count(&self, phase_index: u16) -> bool;
}

/// A consumer of parts. Unlike a closure, it can be inlined into each call, where the variant is known.
pub(crate) trait PartVisitor {
    fn visit(&mut self, part: Part<'_>);
}

/// Passes the parts of `machine` to `visitor`, in a fixed order.
#[inline]
pub(crate) fn visit_parts<D: Chart, O>(
    machine: &Machine<D, O>,
    precision: &impl Precision,
    visitor: &mut impl PartVisitor,
) {
    let Machine { chart, header, memory, queues, clock: _, observer: _ } = machine;
    let (outline, configuration) = (chart.outline(), machine.configuration());
    visitor.visit(Part::Header {
        status: header.status(),
        is_poisoned: header.is_in_call(),
        has_pending_entries: header.has_pending_entries(),
    });
    for lane in 0..outline.lane_count() {
        if let Some(leaf) = configuration.leaf(lane).unless_root() {
            visitor.visit(Part::Leaf(leaf));
        }
    }
    if precision.has_previous() {
        visit_previous(configuration, visitor);
    }
    // Nothing else survives a restart.
    let (Status::Running, Some((_, data))) = (header.status(), D::Program::view_memory(memory))
    else {
        return;
    };
    for lane in 0..outline.lane_count() {
        let Some(leaf) = configuration.leaf(lane).unless_root() else { continue };
        for &state in outline.lane_path(leaf, 0) {
            visit_state(outline, state, configuration.visit(state), data, precision, visitor);
        }
    }
    if header.has_stack() {
        for frame in queues.view_stack(outline).frames() {
            visitor.visit(Part::Pushed(frame.pushed()));
            for state in frame.states() {
                visitor.visit(Part::Suspended(state));
                visit_state(outline, state, frame.visit(state), data, precision, visitor);
            }
        }
    }
    if outline.has(Features::HISTORY) {
        visit_history(configuration, visitor);
    }
    if let Some(parked) = queues.parked() {
        visitor.visit(Part::Parked(parked));
    }
    if header.has_postponed() {
        for PostponedEvent { event, is_delayed, timing } in machine.get_postponed_events() {
            visitor.visit(Part::Postponed(PostponedEvent { event, is_delayed, timing }));
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn visit_state<P: Precision>(
    outline: &Outline,
    state: StateId,
    visit: Visit<'_>,
    data: &impl Slots,
    precision: &P,
    visitor: &mut impl PartVisitor,
) {
    let (node, age) = (outline.node(state), visit.get_signed_age());
    // A negative age, after a timer has fired early, always counts: the engine reads it.
    let nanos = age.min(precision.get_max_age(state));
    if nanos != 0 {
        visitor.visit(Part::Age { state, nanos });
    }
    if outline.has(Features::STORED_PHASES) {
        let mut progress = visit.progress();
        if progress.tick_count > 0 && !precision.has_tick_count(progress.phase) {
            progress.tick_count = 0;
        }
        visitor.visit(Part::Phase { state, progress });
    }
    if outline.has(Features::TIMERS) {
        for edge in node.timer_range().map(EdgeId) {
            let (trigger, deadline) = (outline.edge(edge).trigger, visit.get_deadline(edge));
            let elapsed = if visit.counts_ticks(edge) { 0 } else { age };
            let remaining = deadline.map(|deadline| match deadline.saturating_sub(elapsed) {
                ..0 if !P::HAS_LATENESS && !is_lateness_relevant(outline, edge, visit) => 0,
                remaining => remaining,
            });
            visitor.visit(Part::Timer { edge, remaining });
            if let (Trigger::AfterComputed, Some(nanos)) = (trigger, deadline) {
                visitor.visit(Part::Delay { edge, nanos });
            }
        }
    }
    if outline.has(Features::COUNTDOWNS) {
        for countdown in outline.get_owned_countdowns(state) {
            if let Some(time_left) = visit.get_time_left(countdown)
                && (time_left > 0 || countdown.kind != CountdownKind::Cooldown)
            {
                visitor.visit(Part::Countdown { countdown, time_left });
            }
        }
    }
    if outline.has(Features::DATA)
        && node.has(Features::DATA)
        && let Some(value) = data.get(state).filter(|value| size_of_val(*value) > 0)
    {
        visitor.visit(Part::Data { state, value });
    }
}

/// Returns `true` if it matters how late the overdue `timer` is. An `every` fires once for each period.
/// Timeouts of one unit are ordered by their delays, but those of different units by their lateness.
fn is_lateness_relevant(outline: &Outline, timer: EdgeId, visit: Visit<'_>) -> bool {
    let is_interval = |edge| matches!(outline.edge(edge).trigger, Trigger::Every(_));
    is_interval(timer)
        || outline.node(outline.edge(timer).source).timer_range().map(EdgeId).any(|other| {
            !is_interval(other)
                && visit.counts_ticks(other) != visit.counts_ticks(timer)
                && visit.get_deadline(other).is_some()
        })
}

fn visit_previous(configuration: Configuration<'_>, visitor: &mut impl PartVisitor) {
    let outline = configuration.outline();
    if let Some(state) = configuration.previous_near(StateId::ROOT).unless_root() {
        visitor.visit(Part::Previous { lane: None, state });
    }
    for lane in (0..outline.lane_count()).filter(|_| outline.has(Features::REGIONS)) {
        if let Some(state) = configuration.previous_in(lane).unless_root() {
            visitor.visit(Part::Previous { lane: Some(lane as u16), state });
        }
    }
}

fn visit_history(configuration: Configuration<'_>, visitor: &mut impl PartVisitor) {
    let outline = configuration.outline();
    for parent in configuration.parents_with_history() {
        let is_deep =
            outline.children(parent).any(|child| outline.kind(child) == Kind::DeepHistory);
        let mut last = parent;
        for leaf in configuration.recorded_leaves(parent) {
            let restored = if is_deep { leaf } else { outline.child_towards(parent, leaf) };
            if core::mem::replace(&mut last, restored) != restored {
                visitor.visit(Part::History { parent, restored });
            }
        }
    }
}
