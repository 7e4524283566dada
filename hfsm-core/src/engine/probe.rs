//! Probes: the questions that selection asks in a leaf while every answer is no, as a flat list.
//!
//! A built chart runs that list. At the first yes, [`select`](super::select) continues from the answer.

use super::select::has_due_timer;
use crate::chart::{Class, Features, Outline, StateId};
use crate::program::{Answer, ContextIn, Program, StateHandle};
use crate::runtime::View;

/// The answers that a tick can get from `state`, in the order of [`Stage`](super::select::Stage).
pub(crate) fn list_tick_probes(outline: &Outline, state: StateId) -> impl Iterator<Item = Answer> {
    let only_if = |features, answer| outline.node(state).has(features).then_some(answer);
    (only_if(Features::INTERVALS, Answer::Intervals(state)).into_iter())
        .chain(outline.edges_in(state, Class::When).map(Answer::Edge))
        .chain(only_if(Features::TIMEOUTS, Answer::Timeouts(state)))
        .chain(only_if(Features::CHECK_HOOKS, Answer::Check { state, target: StateId::ROOT }))
}

/// Asks the question to which `answer` is the yes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn run_probe<P: Program>(
    view: &View<'_, P>,
    answer: Answer,
    cx: &ContextIn<'_, P>,
) -> Option<Answer> {
    match answer {
        Answer::Intervals(state) => has_due_timer(view, state, Class::Every).then_some(answer),
        Answer::Timeouts(state) => has_due_timer(view, state, Class::After).then_some(answer),
        Answer::Failed => None,
        Answer::Edge(edge) => {
            let source = view.program.get_state(view.outline().edge(edge).source);
            source.find_enabled_edge(edge.0..edge.0 + 1, view, cx).map(Answer::Edge)
        }
        Answer::Check { state, .. } => {
            let target =
                view.outline().find_from(state, view.program.get_state(state).check(view, cx)?);
            Some(Answer::Check { state, target: target.unwrap_or(StateId::ROOT) })
        }
    }
}
