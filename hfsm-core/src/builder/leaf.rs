//! For each leaf of a built chart, the calls of a tick and of an event as flat lists.

use alloc::vec::Vec;

use super::State;
use super::built::Compiled;
use super::handle::{StateHooks, bind_phase};
use super::hook::MAX_JOINED_HOOKS;
use crate::chart::{Class, EdgeId, Outline, StateId};
use crate::context::Context;
use crate::engine::{list_tick_probes, run_probe, update_holds};
use crate::lifecycle::Lifecycle;
use crate::program::{Answer, HookList, LeafProgram, Program, create_link};

/// `None` if `leaf` is a parent, or if a list would be too long. Leaves repeat their ancestors' hooks,
/// so that limit also keeps the memory linear. `states` and `hooks` are by id.
pub(super) fn compile_leaf<L: Lifecycle, C: Context>(
    outline: &Outline,
    states: &[&State<L, C>],
    hooks: &[StateHooks<L, C>],
    leaf: StateId,
) -> Option<LeafProgram<Compiled<L, C>>> {
    if !outline.node(leaf).is_leaf() {
        return None;
    }
    let lane_path = outline.lane_path(leaf, 0);
    let count_updates = |id: &StateId| {
        let state = states[id.index()];
        state.hooks_for(L::UPDATE).len() + usize::from(state.behavior.is_some())
    };
    if lane_path.iter().map(count_updates).sum::<usize>() > MAX_JOINED_HOOKS {
        return None;
    }
    let event_edges =
        outline.path(leaf).iter().rev().flat_map(|&state| outline.edges_in(state, Class::Event));
    let tick_probes = lane_path.iter().flat_map(|&state| list_tick_probes(outline, state));
    Some(LeafProgram {
        updates: lane_path.iter().rfold(bind_holds(outline, lane_path), |next, &id| {
            bind_phase(states[id.index()], id, hooks[id.index()].cell, L::UPDATE, next)
        }),
        tick_probes: bind_probes(outline, states, hooks, tick_probes)?,
        event_probes: bind_probes(outline, states, hooks, event_edges.map(Answer::Edge))?,
    })
}

/// One link that asks the conditions with `held_for` of `states`, if they have any.
fn bind_holds<L: Lifecycle, C: Context>(
    outline: &Outline,
    states: &[StateId],
) -> HookList<Compiled<L, C>> {
    let has_hold = |&state: &StateId| {
        outline.edges_in(state, Class::When).any(|edge| outline.held_for(edge).is_some())
    };
    let states = Vec::from_iter(states.iter().copied().filter(has_hold));
    if states.is_empty() {
        return None;
    }
    create_link::<Compiled<L, C>, _>(
        move |runtime, _, cx| {
            let program = runtime.program;
            states.iter().for_each(|&state| update_holds(runtime, program.get_state(state), cx));
            None
        },
        None,
    )
}

/// A list that gives the first of `answers` that applies. `None` if there are too many.
fn bind_probes<L: Lifecycle, C: Context>(
    outline: &Outline,
    states: &[&State<L, C>],
    hooks: &[StateHooks<L, C>],
    answers: impl Iterator<Item = Answer>,
) -> Option<HookList<Compiled<L, C>>> {
    let answers = Vec::from_iter(answers.take(MAX_JOINED_HOOKS + 1));
    let bind_probe = |next, &answer: &Answer| {
        // A single closure is inlined into its link, which saves a call.
        match answer {
            Answer::Edge(id) => {
                let edge = outline.edge(id);
                if let [guard] = &states[edge.source.index()].edges[edge.slot as usize].guards[..]
                    && outline.get_countdowns(edge.source, Some(id)).next().is_none()
                {
                    return guard.clone().bind_probe(edge.source, id, next);
                }
            }
            Answer::Check { state, .. } => {
                let State { checks, behavior, .. } = states[state.index()];
                match (&checks[..], behavior) {
                    ([check], None) => return check.clone().bind_probe(state, EdgeId(0), next),
                    ([], Some(behavior)) => {
                        return behavior.clone().bind_probe(state, hooks[state.index()].cell, next);
                    }
                    _ => {}
                }
            }
            Answer::Timeouts(state) => {
                return create_link(
                    move |runtime, _, cx| run_probe(&runtime.view(), Answer::Timeouts(state), cx),
                    next,
                );
            }
            Answer::Intervals(_) | Answer::Failed => {}
        }
        create_link(move |runtime, _, cx| run_probe(&runtime.view(), answer, cx), next)
    };
    (answers.len() <= MAX_JOINED_HOOKS).then(|| answers.iter().rfold(None, bind_probe))
}
