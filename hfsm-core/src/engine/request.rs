//! Transitions that a hook or the host asks for: serving, parking and dropping them.

use super::{Interpreter, TransitionResult};
use crate::chart::{Reason, StateId, TransitionDomain};
use crate::observer::{Observer, Record};
use crate::program::{ContextIn, Program};
use crate::runtime::{
    Configuration, ExitSet, ParkedRequest, Request, RequestScope, Runtime, Target, TransitionKind,
    TransitionRequest, VetoPolicy,
};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Takes `request`, and parks it if it is vetoed and its policy is to retry.
    pub(super) fn serve_request(
        &mut self,
        request: TransitionRequest,
        cx: &mut ContextIn<'_, P>,
    ) -> TransitionResult {
        let parks = request.policy == VetoPolicy::Retry;
        if parks {
            self.drop_parked(|_| true);
        }

        let result = self.try_transition(request, cx);
        if let (true, Target::State(target), TransitionResult::Vetoed(vetoed_by)) =
            (parks, request.target, result)
        {
            self.runtime.replace_parked(Some(ParkedRequest { target, vetoed_by }));
        }
        result
    }

    #[inline(never)]
    pub(super) fn retry_parked(&mut self, cx: &mut ContextIn<'_, P>) -> TransitionResult {
        let Some(parked) = self.runtime.replace_parked(None) else {
            return TransitionResult::Stayed;
        };
        let (target, policy) = (Target::State(parked.target), VetoPolicy::Retry);
        self.serve_request(
            TransitionRequest { source: StateId::ROOT, target, policy, reason: Reason::Parked },
            cx,
        )
    }

    /// Drops what the states that have just left `domain` had requested or vetoed.
    #[inline(never)]
    pub(super) fn drop_requests_of(
        &mut self,
        domain: TransitionDomain,
        kind: TransitionKind,
        exit_set: ExitSet<'_>,
    ) {
        let outline = self.outline();
        self.drop_requests(RequestScope::NewOrInLanesOf(domain.span), |request| {
            domain.contains(outline, request.source) || exit_set.contains(outline, request.source)
        });
        if kind != TransitionKind::Push {
            self.drop_parked(|vetoed_by| exit_set.contains(outline, vetoed_by));
        }
    }

    /// Only the requests of active states are served, and an action may run after its source has
    /// exited. So its requests become those of the nearest active ancestor.
    #[inline(never)]
    pub(super) fn reassign_requests(&mut self) {
        let Runtime { program, header, words, queues, call, .. } = &mut self.runtime;
        let configuration =
            Configuration::new(program.outline(), header, (**words).as_ref(), call.clock);
        call.pending.retain_requests(program.outline(), queues, RequestScope::New, |request| {
            while !configuration.is_active(request.source) {
                request.source = program.outline().node(request.source).parent;
            }
            true
        });
    }

    pub(super) fn drop_requests(
        &mut self,
        scope: RequestScope,
        is_dropped: impl Fn(&Request) -> bool,
    ) {
        let (outline, observer) = (self.outline(), &mut *self.observer);
        self.runtime.call.pending.retain_requests(outline, self.runtime.queues, scope, |request| {
            let is_dropped = is_dropped(request);
            if is_dropped {
                observer.observe(
                    outline,
                    Record::Dropped { from: request.source, to: request.target.state() },
                );
            }
            !is_dropped
        });
    }

    fn drop_parked(&mut self, is_dropped: impl FnOnce(StateId) -> bool) {
        if let Some(parked) =
            self.runtime.queues.parked().filter(|parked| is_dropped(parked.vetoed_by))
        {
            self.runtime.replace_parked(None);
            self.report(Record::Dropped { from: parked.vetoed_by, to: Some(parked.target) });
        }
    }
}
