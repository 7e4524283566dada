//! A built chart's hooks by state and by edge, and the handle through which the engine calls them.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::State;
use super::built::Compiled;
use super::data::{Cell, Cells, Prototype};
use super::edge::Declared;
use super::hook::{BoundActions, BoundQuery, Choose, Delay, bind_actions, join_queries};
use crate::chart::{EdgeId, Features, Node, Outline, StateId, Trigger};
use crate::context::Context;
use crate::lifecycle::{Lifecycle, stops_on_error};
use crate::name::Name;
use crate::program::{StateHandle, run_hooks};
use crate::runtime::{Runtime, TransitionInfo, View};
use crate::step::create_guard_step;

/// Each kind of hook of one state, with its closures and its behavior joined into one call.
pub(super) struct StateHooks<L: Lifecycle, C: Context> {
    /// A copy of the state's row, which saves a second lookup.
    pub node: Node,
    /// Enter, update and exit, which need no second lookup.
    common_phases: [BoundActions<L, C>; 3],
    /// By the index of the phase.
    other_phases: Box<[BoundActions<L, C>]>,
    check: Option<BoundQuery<L, C, Option<Name>>>,
    can_exit: Option<BoundQuery<L, C, bool>>,
    choosers: Vec<Choose<C>>,
    behavior: Option<Arc<dyn Prototype<L, C>>>,
    behavior_call: Option<Name>,
    /// What the state's cell holds outside a visit.
    initial_data: Option<Cell>,
    build_data: BoundActions<L, C>,
    #[cfg(feature = "serde")]
    codec: Option<crate::codec::Codec>,
    /// Where each machine keeps its copy of the behavior.
    pub cell: usize,
}

pub(super) struct EdgeHooks<L: Lifecycle, C: Context> {
    /// The event's pattern, the condition and the guards.
    guard: Option<BoundQuery<L, C, bool>>,
    /// The pattern alone, for a guarded event edge.
    pattern: Option<BoundQuery<L, C, bool>>,
    action: BoundActions<L, C>,
    delay: Option<Delay<C>>,
}

/// The closures of `state` for `phase`, then its behavior, then `next`.
pub(super) fn bind_phase<L: Lifecycle, C: Context>(
    state: &State<L, C>,
    id: StateId,
    cell: usize,
    phase: L,
    mut next: BoundActions<L, C>,
) -> BoundActions<L, C> {
    if let Some(behavior) = state.behavior.clone() {
        next = behavior.bind_phase(id, cell, phase, next);
    }
    bind_actions(state.hooks_for(phase), id, stops_on_error(phase), next)
}

impl<L: Lifecycle, C: Context> StateHooks<L, C> {
    pub fn bind(state: &State<L, C>, id: StateId, node: Node, cell: usize) -> Self {
        let behavior = || state.behavior.clone().into_iter();
        let bind_phase = |phase| bind_phase(state, id, cell, phase, None);
        let common_phases = [L::ENTER, L::UPDATE, L::EXIT];
        let checks = state.checks.iter().map(|hook| hook.clone().bind(id));
        let vetoes = state.vetoes.iter().map(|hook| hook.clone().bind(id));
        Self {
            node,
            common_phases: common_phases.map(bind_phase),
            other_phases: L::ALL
                .iter()
                .map(|phase| if common_phases.contains(phase) { None } else { bind_phase(*phase) })
                .collect(),
            check: join_queries(
                checks.chain(behavior().map(|behavior| behavior.bind_check(id, cell))),
                || None,
            ),
            can_exit: join_queries(
                vetoes.chain(behavior().map(|behavior| behavior.bind_veto(id, cell))),
                || true,
            ),
            choosers: state.choosers.clone(),
            behavior: state.behavior.clone(),
            behavior_call: state.behavior_call.clone(),
            initial_data: state.create_cell(id),
            build_data: state.data.as_ref().and_then(|data| data.clone().bind(id, cell)),
            #[cfg(feature = "serde")]
            codec: state.codec,
            cell,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_phase_hook(&self, phase: L) -> &BoundActions<L, C> {
        match phase {
            _ if phase == L::ENTER => &self.common_phases[0],
            _ if phase == L::UPDATE => &self.common_phases[1],
            _ if phase == L::EXIT => &self.common_phases[2],
            _ => &self.other_phases[phase.index()],
        }
    }
}

impl<L: Lifecycle, C: Context> EdgeHooks<L, C> {
    pub fn bind(edge: &Declared<L, C>, outline: &Outline, source: StateId) -> Self {
        Self {
            guard: join_queries(edge.guards.iter().map(|guard| guard.clone().bind(source)), || {
                true
            }),
            pattern: (edge.trigger == Trigger::Event && edge.guarded)
                .then(|| edge.guards[0].clone().bind(source)),
            action: bind_actions(&edge.actions, outline.resolve_history(source), true, None),
            delay: edge.delay.clone(),
        }
    }
}

pub struct Handle<'a, L: Lifecycle, C: Context> {
    pub(super) id: StateId,
    pub(super) hooks: &'a StateHooks<L, C>,
}

impl<L: Lifecycle, C: Context> Handle<'_, L, C> {
    /// Gives this state's value in `data`, which comes from the state `old` of another chart, this
    /// chart's parameters. Returns `false` if they differ and it keeps the old ones.
    pub(crate) fn retune_data(self, data: &mut Cells, old: Self) -> bool {
        let StateHooks { behavior, behavior_call, cell, .. } = self.hooks;
        let value = &mut *data.as_mut_slice()[*cell].value;
        behavior.as_ref().is_some_and(|behavior| behavior.retune_value(value))
            || *behavior_call == old.hooks.behavior_call
    }
}

impl<L: Lifecycle, C: Context> Clone for Handle<'_, L, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L: Lifecycle, C: Context> Copy for Handle<'_, L, C> {}

impl<L: Lifecycle, C: Context> StateHandle<Compiled<L, C>> for Handle<'_, L, C> {
    const FEATURES: Features = Features::ALL;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn id(self) -> StateId {
        self.id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn node(&self) -> &Node {
        &self.hooks.node
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute(
        self,
        phase: L,
        runtime: &mut Runtime<'_, Compiled<L, C>>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut C::Of<'_>,
    ) {
        run_hooks(self.hooks.get_phase_hook(phase), runtime, transition, cx);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_action(
        self,
        edge: EdgeId,
        runtime: &mut Runtime<'_, Compiled<L, C>>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut C::Of<'_>,
    ) {
        run_hooks(&runtime.program.edges[edge.index()].action, runtime, transition, cx);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_passing_edge(
        self,
        edges: Range<u32>,
        view: &View<'_, Compiled<L, C>>,
        cx: &C::Of<'_>,
    ) -> Option<EdgeId> {
        let mut hooks = view.program.edges.get(edges.start as usize..edges.end as usize)?.iter();
        let offset =
            hooks.position(|edge| edge.guard.as_ref().is_none_or(|guard| guard(view, None, cx)))?;
        Some(EdgeId(edges.start + offset as u32))
    }

    fn matches_event(self, edge: EdgeId, view: &View<'_, Compiled<L, C>>, cx: &C::Of<'_>) -> bool {
        view.program.edges[edge.index()].pattern.as_ref().is_some_and(|hook| hook(view, None, cx))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check(self, view: &View<'_, Compiled<L, C>>, cx: &C::Of<'_>) -> Option<Name> {
        self.hooks.check.as_ref()?(view, None, cx)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn can_exit(
        self,
        view: &View<'_, Compiled<L, C>>,
        transition: &TransitionInfo<'_>,
        cx: &C::Of<'_>,
    ) -> bool {
        self.hooks.can_exit.as_ref().is_none_or(|hook| hook(view, Some(transition), cx))
    }

    fn choose(
        self,
        view: &View<'_, Compiled<L, C>>,
        transition: &TransitionInfo<'_>,
        cx: &mut C::Of<'_>,
    ) -> Option<Name> {
        let StateHooks { choosers, behavior, cell, .. } = self.hooks;
        let step = &create_guard_step(view, self.id, Some(transition));
        (choosers.iter().find_map(|hook| hook(cx, step)))
            .or_else(|| behavior.as_ref()?.choose(*cell, view.data, cx, step))
    }

    fn compute_delay(
        self,
        edge: EdgeId,
        view: &View<'_, Compiled<L, C>>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut C::Of<'_>,
    ) -> Duration {
        let delay = view.program.edges[edge.index()].delay.as_ref();
        delay.map_or(Duration::ZERO, |delay| {
            delay(cx, &create_guard_step(view, self.id, transition))
        })
    }

    fn reset_data(self, data: &mut Cells) {
        if let Some(initial_data) = &self.hooks.initial_data {
            data.as_mut_slice()[self.hooks.cell].clone_from(initial_data);
        }
    }

    #[inline]
    fn build_data(
        self,
        runtime: &mut Runtime<'_, Compiled<L, C>>,
        transition: &TransitionInfo<'_>,
        cx: &mut C::Of<'_>,
    ) {
        run_hooks(&self.hooks.build_data, runtime, Some(transition), cx);
    }

    #[cfg(feature = "serde")]
    fn save_data(self, data: &Cells) -> Option<crate::codec::Encoded> {
        Some((self.hooks.codec?.encode)(&*data.as_slice()[self.hooks.cell].value))
    }

    #[cfg(feature = "serde")]
    fn load_data(self, data: &mut Cells, bytes: &[u8]) -> Option<crate::codec::Decoded> {
        Some((self.hooks.codec?.decode)(&mut *data.as_mut_slice()[self.hooks.cell].value, bytes))
    }
}
