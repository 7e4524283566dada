//! Which of a state's `when` edges a tick takes.

use crate::chart::{Class, EdgeId, Effect};
use crate::program::{ContextIn, Program, StateHandle};
use crate::runtime::View;

/// The first enabled `when` edge of `state` from the id `start` on, unless it is a stay. That sets
/// `has_stayed`, after which only forced edges count.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn select_condition<P: Program, S: StateHandle<P>>(
    view: &View<'_, P>,
    state: S,
    start: u32,
    is_start_enabled: bool,
    has_stayed: &mut bool,
    cx: &ContextIn<'_, P>,
) -> Option<EdgeId> {
    let (outline, edges) = (view.outline(), state.node().edge_range(Class::When));
    let (mut start, mut first) = (start.max(edges.start), None);
    if !*has_stayed {
        let edge = if is_start_enabled {
            EdgeId(start)
        } else {
            state.find_enabled_edge(start..edges.end, view, cx)?
        };
        *has_stayed = is_condition_a_stay(view, edge);
        first = if *has_stayed { None } else { Some(edge) };
        if !uses!(S, state.node(), FORCED_CONDITIONS) || outline.edge(edge).forced {
            return first;
        }
        start = edge.0 + 1;
    }
    if !uses!(S, state.node(), FORCED_CONDITIONS) {
        return None;
    }
    for edge in (start..edges.end).map(EdgeId).filter(|&edge| outline.edge(edge).forced) {
        // A forced edge holds its target against an earlier edge, since the two would alternate.
        let is_stay = is_condition_a_stay(view, edge);
        if first.is_none_or(|first| is_stay && leaves_target_of(view, first, edge))
            && state.find_enabled_edge(edge.0..edge.0 + 1, view, cx).is_some()
        {
            *has_stayed = true;
            return if is_stay { None } else { Some(edge) };
        }
    }
    first
}

/// Returns `true` if `edge` switches to an alternative to the target of `other`.
fn leaves_target_of<P: Program>(view: &View<'_, P>, edge: EdgeId, other: EdgeId) -> bool {
    let outline = view.outline();
    let (edge, other) = (outline.edge(edge), outline.edge(other));
    let mut paths = outline.path(edge.target).iter().zip(outline.path(other.target));
    let branch = paths.find(|(state, other)| state != other);
    edge.effect == Effect::Switch
        && branch.is_some_and(|(&state, _)| outline.node(state).region != state)
}

/// Returns `true` if the `when` edge `id` names only states that are active or suspended.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_condition_a_stay<P: Program>(view: &View<'_, P>, id: EdgeId) -> bool {
    let (outline, edge) = (view.outline(), view.outline().edge(id));
    match edge.effect {
        Effect::Switch if edge.reenters || edge.only_acts() => false,
        Effect::Switch if uses!(P, outline, REGIONS) && edge.has_several_targets() => {
            outline.targets(id).iter().all(|&target| target != edge.source && view.is_stay(target))
        }
        Effect::Switch => edge.target != edge.source && view.is_stay(edge.target),
        Effect::Push => view.is_stay(edge.target),
        Effect::Revert => view
            .configuration()
            .previous_near(edge.source)
            .unless_root()
            .is_some_and(|state| view.is_stay(state)),
        Effect::Pop => false,
    }
}
