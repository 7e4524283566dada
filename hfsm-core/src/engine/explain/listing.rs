//! The edges among which a selection chooses, each with its result if that is known beforehand.

use core::time::Duration;

use crate::chart::{Class, EdgeId, StateId, Trigger};
use crate::engine::event::{Stimulus, awaits_state};
use crate::observer::EdgeResult;
use crate::program::{ContextIn, Program, StateHandle};
use crate::runtime::{View, Visit, to_nanos};

/// The conditions and timers of the active states.
pub(super) fn list_tick_edges<P: Program>(
    view: &View<'_, P>,
) -> impl Iterator<Item = (EdgeId, Option<EdgeResult>)> {
    let (outline, configuration) = (view.outline(), view.configuration());
    let edges = configuration.active_states().flat_map(|state| outline.edges_from(state));
    edges.filter_map(move |id| {
        let edge = outline.edge(id);
        match edge.trigger.class() {
            Class::When | Class::Every | Class::After if view.is_entry_pending(edge.source) => {
                Some((id, Some(EdgeResult::EntryPending)))
            }
            Class::When => Some((id, None)),
            Class::Every | Class::After => {
                Some((id, get_timer_result(configuration.visit(edge.source), id, view.call.dt)))
            }
            _ => None,
        }
    })
}

/// `None` if `timer` is due.
fn get_timer_result(visit: Visit<'_>, timer: EdgeId, dt: Duration) -> Option<EdgeResult> {
    if visit.is_due(timer, to_nanos(dt)) {
        return None;
    }
    Some(match visit.get_deadline(timer) {
        None => EdgeResult::Expired,
        Some(tick_count) if visit.counts_ticks(timer) => {
            EdgeResult::DueInTicks(tick_count.unsigned_abs())
        }
        Some(_) => {
            EdgeResult::DueIn(Duration::from_nanos(visit.get_lateness(timer).unsigned_abs()))
        }
    })
}

/// The edges of the active states for `stimulus`, descendants before their ancestors.
pub(super) fn list_microstep_edges<P: Program>(
    view: &View<'_, P>,
    stimulus: Stimulus,
    cx: &ContextIn<'_, P>,
) -> impl Iterator<Item = (EdgeId, Option<EdgeResult>)> {
    let outline = view.outline();
    let is_triggered = move |&edge: &EdgeId| match stimulus {
        Stimulus::Event => outline.edge(edge).trigger == Trigger::Event,
        Stimulus::Done(state) => awaits_state(view, edge, state),
        Stimulus::Always => outline.edge(edge).trigger == Trigger::Always,
    };
    // A state is listed with the last active leaf that it contains.
    let mut leaves = view.configuration().leaves(StateId::ROOT).peekable();
    let paths = core::iter::from_fn(move || {
        let (leaf, next_leaf) = (leaves.next()?, leaves.peek().copied());
        let is_complete =
            move |&&state: &&_| next_leaf.is_none_or(|next| !outline.contains(state, next));
        Some(outline.path(leaf).iter().rev().take_while(is_complete))
    });
    let edges = paths.flatten().flat_map(|&state| outline.edges_from(state));
    edges.filter(is_triggered).map(move |edge| {
        let is_mismatch = matches!(stimulus, Stimulus::Event) && !matches_event(view, edge, cx);
        let is_pending = view.is_entry_pending(outline.edge(edge).source);
        let result = is_mismatch.then_some(EdgeResult::PatternMismatch);
        (edge, result.or(is_pending.then_some(EdgeResult::EntryPending)))
    })
}

/// Tests the pattern of `edge`, and none of its guards.
fn matches_event<P: Program>(view: &View<'_, P>, edge: EdgeId, cx: &ContextIn<'_, P>) -> bool {
    let row = view.outline().edge(edge);
    let state = view.program.get_state(row.source);
    if row.guarded {
        state.matches_event(edge, view, cx)
    } else {
        state.find_enabled_edge(edge.0..edge.0 + 1, view, cx).is_some()
    }
}
