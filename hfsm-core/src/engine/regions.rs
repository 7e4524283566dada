//! A microstep in several regions: one edge for each, conflicts between them, and done events.

use super::Interpreter;
use super::event::Stimulus;
use crate::chart::{EdgeId, Kind, MAX_DEPTH, Outline, Reason, StateId};
use crate::observer::{EdgeResult, Observer};
use crate::program::{ContextIn, Program};
use crate::runtime::{
    Buffer, Capacity, Configuration, InternalEvent, Scratch, Transition, TransitionKind,
    TransitionRequest,
};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// [`run_microstep`](Self::run_microstep) in a chart with regions.
    #[inline(never)]
    pub(super) fn run_parallel_microstep(
        &mut self,
        stimulus: Stimulus,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<StateId> {
        self.with_scratch(|this, scratch| {
            this.select_transitions(scratch, stimulus, cx);
            remove_needless_deferrals(this.outline(), &mut scratch.edges, |loser, by| {
                this.set_edge_result(loser, EdgeResult::Outranked(by));
            });
            let source = this.outline().edge(*scratch.edges.first()?).source;
            this.execute_plan(scratch, cx).then_some(source)
        })
    }

    /// Adds to `scratch` each leaf's first enabled edge that no state vetoes.
    fn select_transitions(
        &mut self,
        scratch: &mut Scratch<P::Capacity>,
        stimulus: Stimulus,
        cx: &mut ContextIn<'_, P>,
    ) {
        let outline = self.outline();
        // By depth, the ancestors that an earlier leaf has asked. A later leaf would find the same edge
        // from there on, so it stops, and each guard is evaluated once.
        let mut is_asked = [false; MAX_DEPTH + 1];
        // The last state in any domain so far. A domain that starts after it conflicts with none.
        let mut last_covered = StateId::ROOT;
        let mut push_count = 0;
        let scope = match stimulus {
            Stimulus::Done(state) if may_use!(P, DONE_EDGES) => outline.node(state).done_scope,
            _ => StateId::ROOT,
        };
        for lane in outline.node(scope).lane_range() {
            let Some(leaf) = self.configuration().leaf(lane).unless_root() else { continue };
            let node = outline.node(leaf);
            let (depth, lane_depth) = (usize::from(node.depth), usize::from(node.lane_depth));
            let first_depth = is_asked[..lane_depth]
                .iter()
                .rposition(|&is_asked| is_asked)
                .map_or(0, |depth| depth + 1);

            let (start, mut selected) = (scratch.transitions.len(), None);
            loop {
                selected =
                    self.select_observed_edge(leaf, first_depth as u16, stimulus, selected, cx);
                let request = selected.map(|edge| TransitionRequest::from_edge(outline, edge));
                if request.is_none_or(|request| {
                    self.add_to_plan(scratch, request, push_count, cx).is_accepted()
                }) {
                    break;
                }
            }
            let last_depth = selected
                .map_or(first_depth, |edge| outline.node(outline.edge(edge).source).depth.into());
            is_asked[lane_depth..=depth].fill(false);
            is_asked[last_depth..=depth].fill(true);

            let Some(edge) = selected else { continue };
            let added = &scratch.transitions[start..];
            let may_conflict =
                added.iter().any(|transition| transition.domain.first_state() <= last_covered);
            last_covered = added
                .iter()
                .map(|transition| outline.node(transition.domain.span).last)
                .fold(last_covered, Ord::max);
            push_count += count_pushes(added);
            if may_conflict {
                remove_conflicting_transitions(outline, scratch, edge, start, |loser, by| {
                    self.set_edge_result(loser, EdgeResult::Outranked(by));
                });
                if push_count > 0 {
                    push_count = count_pushes(&scratch.transitions);
                }
            }
        }
    }

    /// Queues the event that `parent` is done and, if that completes the parallel state around it,
    /// that one's too. An event that no edge awaits is omitted.
    #[inline(never)]
    pub(super) fn queue_done_events(&mut self, parent: StateId) {
        let outline = self.outline();
        let outer = outline.node(parent).parent;
        if outline.node(parent).is_awaited {
            self.runtime.call.pending.push_event(self.runtime.queues, InternalEvent::Done(parent));
        }
        let node = outline.node(outer);
        if node.is_awaited
            && node.is_parallel()
            && are_all_regions_done(self.configuration(), outer)
        {
            self.runtime.call.pending.push_event(self.runtime.queues, InternalEvent::Done(outer));
        }
    }
}

/// An event is deferred only if no region takes it, and then only once.
pub(super) fn remove_needless_deferrals(
    outline: &Outline,
    edges: &mut impl Buffer<EdgeId>,
    mut on_removed: impl FnMut(EdgeId, Reason),
) {
    let is_deferral = |edge| outline.edge(edge).is_deferral();
    let Some(&winner) = edges.iter().find(|&&edge| !is_deferral(edge)).or(edges.first()) else {
        return;
    };
    edges.retain(|&mut edge| {
        let is_kept = edge == winner || !is_deferral(edge);
        if !is_kept {
            on_removed(edge, Reason::Edge(winner));
        }
        is_kept
    });
}

pub(super) fn count_pushes(transitions: &[Transition]) -> usize {
    transitions.iter().filter(|transition| transition.kind == TransitionKind::Push).count()
}

/// Of two edges that exit the same state the earlier wins, unless the later's source is a descendant
/// of its own. The transitions of `edge`, the latest, begin at `start`. `on_conflict` receives each
/// edge that loses, and the winner.
pub(super) fn remove_conflicting_transitions(
    outline: &Outline,
    scratch: &mut Scratch<impl Capacity>,
    edge: EdgeId,
    start: usize,
    mut on_conflict: impl FnMut(EdgeId, Reason),
) {
    let Scratch { transitions, edges, .. } = scratch;
    let (earlier, own) = transitions.split_at(start);
    let overlaps_own =
        |other: &&Transition| own.iter().any(|own| own.domain.overlaps(outline, other.domain));
    let conflicting_edges = || earlier.iter().filter(overlaps_own).filter_map(Transition::edge);
    let get_source = |edge| outline.edge(edge).source;
    let outranks_edge =
        |&other: &EdgeId| !outline.is_descendant(get_source(edge), get_source(other));
    if let Some(winner) = conflicting_edges().find(outranks_edge) {
        on_conflict(edge, Reason::Edge(winner));
        transitions.truncate(start);
        edges.truncate(edges.len() - 1);
    } else if conflicting_edges().next().is_some() {
        conflicting_edges().for_each(|loser| on_conflict(loser, Reason::Edge(edge)));
        edges.retain(|&mut edge| conflicting_edges().all(|other| other != edge));
        transitions
            .retain(|transition| transition.edge().is_some_and(|edge| edges.contains(&edge)));
    }
}

fn are_all_regions_done(configuration: Configuration<'_>, parallel: StateId) -> bool {
    let outline = configuration.outline();
    let is_unfinished = |region: StateId| {
        let (node, leaf) =
            (outline.node(region), outline.node(configuration.leaf_in_lane_of(region)));
        let is_done = leaf.kind == Kind::Final && leaf.parent == region;
        !(is_done || node.is_parallel() || node.kind.is_history())
    };
    let last = outline.node(parallel).last;
    // Regions are entered and asked in order, so the last one mostly saves the search.
    if is_unfinished(outline.child_towards(parallel, last)) {
        return false;
    }
    let mut next = parallel.index() + 1;
    while next <= last.index() {
        if is_unfinished(StateId(next as u16)) {
            return false;
        }
        // The regions of a parallel region count in its place.
        let node = &outline.nodes[next];
        next = if node.is_parallel() { next } else { node.last.index() } + 1;
    }
    true
}
