//! Selection on a machine that is only borrowed. It plans transitions, and executes none.

use alloc::vec::Vec;

use super::listing::{list_microstep_edges, list_tick_edges};
use super::reporting::{select_candidate, select_edge};
use crate::chart::{EdgeId, Reason, StateId};
use crate::engine::domain::compute_transitions;
use crate::engine::event::Stimulus;
use crate::engine::exit_set::find_vetoing_state;
use crate::engine::regions::{
    count_pushes, remove_conflicting_transitions, remove_needless_deferrals,
};
use crate::engine::select::{Candidate, Stage, resolve_check_target};
use crate::error::Error;
use crate::observer::{EdgeResult, Explainer, Observer, Record, SelectionKind};
use crate::program::{ContextIn, Program};
use crate::runtime::{Buffer, Scratch, Target, Transition, TransitionRequest, VetoPolicy, View};

/// The results of a tick's selection at the present clock, followed by those of the `always` edges if
/// that switches nothing.
pub(crate) fn explain_tick<P: Program>(
    view: &View<'_, P>,
    cx: &ContextIn<'_, P>,
) -> Result<Vec<(Reason, EdgeResult)>, Error> {
    let mut dry_run = DryRun::new(view, cx);
    dry_run.explainer.open(SelectionKind::Tick, list_tick_edges(view));
    for leaf in view.configuration().leaves(StateId::ROOT) {
        dry_run.select_in_lane(leaf)?;
    }
    let mut results = dry_run.close(SelectionKind::Tick);
    if dry_run.scratch.transitions.is_empty() {
        results.extend(DryRun::new(view, cx).run_microstep(Stimulus::Always)?);
    }
    Ok(results)
}

/// The results of the microstep for the event of `view`.
pub(crate) fn explain_event<P: Program>(
    view: &View<'_, P>,
    cx: &ContextIn<'_, P>,
) -> Result<Vec<(Reason, EdgeResult)>, Error> {
    DryRun::new(view, cx).run_microstep(Stimulus::Event)
}

struct DryRun<'r, 'a, 'c, P: Program> {
    view: &'r View<'a, P>,
    cx: &'r ContextIn<'c, P>,
    explainer: Explainer,
    scratch: Scratch<P::Capacity>,
}

impl<'r, 'a, 'c, P: Program> DryRun<'r, 'a, 'c, P> {
    fn new(view: &'r View<'a, P>, cx: &'r ContextIn<'c, P>) -> Self {
        Self { view, cx, explainer: Explainer::new(), scratch: Scratch::EMPTY }
    }

    fn close(&mut self, kind: SelectionKind) -> Vec<(Reason, EdgeResult)> {
        self.explainer.close(kind, self.view.outline()).collect()
    }

    /// Plans the candidates in the lane of `leaf` until one switches it.
    fn select_in_lane(&mut self, leaf: StateId) -> Result<(), Error> {
        let (view, outline, mut cursor) = (self.view, self.view.outline(), Candidate::START);
        let exits_leaf = |transition: &Transition| transition.domain.contains(outline, leaf);
        while !self.scratch.transitions.iter().any(exits_leaf)
            && let Some(candidate) =
                select_candidate(view, &mut self.explainer, leaf, cursor, self.cx)
        {
            cursor = candidate.advance(false);
            let start = self.scratch.transitions.len();
            let Some(request) = self.create_request(candidate)? else { continue };
            if !self.try_plan(request)? {
                continue;
            }
            self.explainer.set_result(request.reason, EdgeResult::Taken);
            for &Transition { source_leaf, target, reason, domain, .. } in
                &self.scratch.transitions[start..]
            {
                let record = Record::Switch { from: source_leaf, to: target, reason };
                self.explainer.observe(outline, record);
                for state in view.configuration().active_states_in(domain) {
                    self.explainer.observe(outline, Record::Exited(state));
                }
            }
            if self.scratch.transitions.len() > start {
                // A state above the regions uses up only the lanes that it switches.
                let node = outline.node(candidate.state);
                if node.region != StateId::ROOT && node.lane_count == 1 {
                    break;
                }
                cursor = candidate.skip_state();
            }
        }
        Ok(())
    }

    /// `None` for `every` actions, which are never due between two calls.
    fn create_request(&self, candidate: Candidate) -> Result<Option<TransitionRequest>, Error> {
        let (view, source) = (self.view, candidate.state);
        Ok(match candidate.stage {
            Stage::Check => {
                let target = candidate.check_target();
                let target =
                    target.map_or_else(|| resolve_check_target(view, source, self.cx), Ok)?;
                Some(TransitionRequest::from_check(source, target))
            }
            Stage::Parked => view.queues.parked().map(|parked| TransitionRequest {
                source: StateId::ROOT,
                target: Target::State(parked.target),
                policy: VetoPolicy::Retry,
                reason: Reason::Parked,
            }),
            _ => candidate.edge().map(|edge| TransitionRequest::from_edge(view.outline(), edge)),
        })
    }

    fn run_microstep(mut self, stimulus: Stimulus) -> Result<Vec<(Reason, EdgeResult)>, Error> {
        let (view, cx, outline) = (self.view, self.cx, self.view.outline());
        self.explainer.open(SelectionKind::Microstep, list_microstep_edges(view, stimulus, cx));
        let mut selected = Vec::<EdgeId>::new();
        for leaf in view.configuration().leaves(StateId::ROOT) {
            let (start, mut last) = (self.scratch.transitions.len(), None);
            while let Some(edge) =
                select_edge(view, &mut self.explainer, leaf, 0, stimulus, last, cx)
                && !selected.contains(&edge)
            {
                if self.try_plan(TransitionRequest::from_edge(outline, edge))? {
                    selected.push(edge);
                    self.scratch.edges.push(edge);
                    remove_conflicting_transitions(
                        outline,
                        &mut self.scratch,
                        edge,
                        start,
                        |loser, by| {
                            self.explainer
                                .set_result(Reason::Edge(loser), EdgeResult::Outranked(by));
                        },
                    );
                    break;
                }
                last = Some(edge);
            }
        }
        remove_needless_deferrals(outline, &mut self.scratch.edges, |loser, by| {
            self.explainer.set_result(Reason::Edge(loser), EdgeResult::Outranked(by));
        });
        for &edge in self.scratch.edges.iter() {
            self.explainer.set_result(Reason::Edge(edge), EdgeResult::Taken);
        }
        Ok(self.close(SelectionKind::Microstep))
    }

    /// Appends the transitions of `request` to the plan. Returns `false`, without them, if a state vetoes.
    fn try_plan(&mut self, request: TransitionRequest) -> Result<bool, Error> {
        let transitions = &mut self.scratch.transitions;
        let (push_count, mut added) = (count_pushes(transitions), Vec::new());
        compute_transitions(self.view, request, push_count, &mut |transition| {
            added.push(transition)
        })?;
        let ask = |transition| find_vetoing_state(self.view, transition, self.cx);
        if request.policy != VetoPolicy::Ignore
            && let Some(state) = added.iter().find_map(ask)
        {
            self.explainer.set_result(request.reason, EdgeResult::Vetoed(state));
            return Ok(false);
        }
        transitions.extend(added);
        Ok(true)
    }
}
