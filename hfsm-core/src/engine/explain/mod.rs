//! Selection under an [`Explainer`](crate::Explainer).
//!
//! A machine that has one skips the shortcuts of [`round`](super::round) and [`event`](super::event). It
//! runs the same selection through [handles that report](reporting) each guard. For an observer that does
//! not hear ticks, all of this is removed at compile time.

#[cfg(feature = "alloc")]
mod dry_run;
#[cfg(feature = "alloc")]
mod listing;
#[cfg(feature = "alloc")]
mod reporting;

#[cfg(feature = "alloc")]
pub(crate) use dry_run::{explain_event, explain_tick};

use super::Interpreter;
use super::event::{Stimulus, select_edge};
use super::select::{Candidate, Round, select_candidate};
use crate::chart::{EdgeId, StateId};
use crate::observer::{EdgeResult, Observer};
#[cfg(feature = "alloc")]
use crate::observer::{Record, SelectionKind};
use crate::program::{ContextIn, DynamicLeaf, Program};

/// Runs `$body` with the observer's explainer, if it has one.
macro_rules! with_explainer {
    ($interpreter:ident, |$explainer:pat_param| $body:expr) => {
        #[cfg(feature = "alloc")]
        if const { O::HEARS_TICKS }
            && let Some($explainer) = $interpreter.observer.get_explainer()
        {
            $body
        }
    };
}

#[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    #[inline(always)]
    pub(super) fn is_explaining(&mut self) -> bool {
        with_explainer!(self, |_| return true);
        false
    }

    /// [`select_candidate`] in the lane of `leaf`. The first call of a tick opens its selection.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn select_observed_candidate(
        &mut self,
        leaf: StateId,
        cursor: Candidate,
        round: Round,
        cx: &ContextIn<'_, P>,
    ) -> Option<Candidate> {
        let view = &self.runtime.view();
        with_explainer!(self, |explainer| if round == Round::Tick {
            if !explainer.is_open(SelectionKind::Tick) {
                explainer.open(SelectionKind::Tick, listing::list_tick_edges(view));
            }
            return reporting::select_candidate(view, explainer, leaf, cursor, cx);
        });
        select_candidate::<true, _, _>(view, DynamicLeaf(leaf), cursor, round, cx)
    }

    /// [`select_edge`] from `leaf`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn select_observed_edge(
        &mut self,
        leaf: StateId,
        first_depth: u16,
        stimulus: Stimulus,
        last: Option<EdgeId>,
        cx: &ContextIn<'_, P>,
    ) -> Option<EdgeId> {
        let view = &self.runtime.view();
        with_explainer!(self, |explainer| {
            return reporting::select_edge(view, explainer, leaf, first_depth, stimulus, last, cx);
        });
        select_edge(view, DynamicLeaf(leaf), first_depth, stimulus, last, cx)
    }

    /// Runs `microstep` as one selection among the edges for `stimulus`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn observe_microstep<'c, R>(
        &mut self,
        stimulus: Stimulus,
        cx: &mut ContextIn<'c, P>,
        microstep: impl FnOnce(&mut Self, &mut ContextIn<'c, P>) -> R,
    ) -> R {
        with_explainer!(self, |explainer| {
            let view = &self.runtime.view();
            explainer
                .open(SelectionKind::Microstep, listing::list_microstep_edges(view, stimulus, cx));
        });
        let result = microstep(self, cx);
        with_explainer!(self, |_| self.report_results(SelectionKind::Microstep));
        result
    }

    #[inline(always)]
    pub(super) fn report_tick_results(&mut self) {
        with_explainer!(self, |_| self.report_results(SelectionKind::Tick));
    }

    /// Records a result that is decided outside the selection's walk.
    #[inline(always)]
    pub(super) fn set_edge_result(&mut self, edge: EdgeId, result: EdgeResult) {
        with_explainer!(self, |explainer| explainer
            .set_result(crate::chart::Reason::Edge(edge), result));
    }

    #[cfg(feature = "alloc")]
    fn report_results(&mut self, kind: SelectionKind) {
        // The explainer is a part of the observer, which cannot receive records while it is borrowed.
        let Some(mut explainer) = self.observer.get_explainer().map(core::mem::take) else {
            return;
        };
        for (reason, result) in explainer.close(kind, self.outline()) {
            self.report(Record::Considered { reason, result });
        }
        if let Some(slot) = self.observer.get_explainer() {
            *slot = explainer;
        }
    }
}
