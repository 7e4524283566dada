//! What a call has queued, as a value that stays in registers.

use super::{QueueAccess, Queues, Request};
use crate::chart::{Outline, StateId};
use crate::error::Error;
use crate::runtime::requests::RequestScope;
use crate::runtime::{Capacity, InternalEvent};

/// The front of the queues, held in the call's own variables.
///
/// A single request, which is the usual case, never reaches the [`Queues`]. And if no hook of a
/// derived chart asks for anything, the compiler sees that this stays empty, and links none of the
/// code that serves requests and events.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    /// It is older than any request in the queues.
    request: Option<Request>,
    /// The queues may hold requests, events, an error, a parked request or postponed events.
    uses_queues: bool,
}

impl Pending {
    pub const NONE: Self = Self { request: None, uses_queues: false };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_empty(&self) -> bool {
        self.request.is_none() & !self.uses_queues
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn uses_queues(&self) -> bool {
        self.uses_queues
    }

    /// [`is_empty`](Self::is_empty). If so, the fields become constants for the code that follows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reset_if_empty(&mut self) -> bool {
        let is_empty = self.is_empty();
        if is_empty {
            *self = Self::NONE;
        }
        is_empty
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn use_queues(&mut self) {
        self.uses_queues = true;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_request<E>(
        &mut self,
        queues: &mut (impl QueueAccess<E> + ?Sized),
        request: Request,
    ) {
        if self.is_empty() {
            self.request = Some(request);
        } else {
            self.use_queues();
            queues.push_request(request);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_event<E>(
        &mut self,
        queues: &mut (impl QueueAccess<E> + ?Sized),
        event: InternalEvent<E>,
    ) {
        self.use_queues();
        queues.push_event(event);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fail<E>(&mut self, queues: &mut (impl QueueAccess<E> + ?Sized), error: Error) {
        self.use_queues();
        queues.set_error(error);
    }

    #[inline]
    pub fn first_request<E: Send + Sync>(
        &self,
        queues: &Queues<E, impl Capacity>,
    ) -> Option<Request> {
        self.request.or_else(|| queues.get().filter(|_| self.uses_queues)?.requests.first())
    }

    /// Marks all requests as eligible for the round of selection that begins.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark_eligible<E: Send + Sync>(
        &mut self,
        outline: &Outline,
        queues: &mut Queues<E, impl Capacity>,
    ) {
        if let Some(request) = &mut self.request {
            request.is_eligible = true;
        }
        if self.uses_queues
            && let Some(contents) = queues.get_mut()
        {
            contents.requests.mark_eligible(outline);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_eligible_request<E: Send + Sync>(
        &self,
        outline: &Outline,
        queues: &Queues<E, impl Capacity>,
        source: StateId,
    ) -> bool {
        matches!(self.request, Some(request) if request.is_eligible_from(source))
            || (self.uses_queues
                && queues.get().is_some_and(|contents| {
                    contents.requests.find_eligible(outline, source).is_some()
                }))
    }

    /// Removes the oldest eligible request of `source`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_request<E: Send + Sync>(
        &mut self,
        outline: &Outline,
        queues: &mut Queues<E, impl Capacity>,
        source: StateId,
    ) -> Option<Request> {
        if let Some(request) = self.request
            && request.is_eligible_from(source)
        {
            self.request = None;
            return Some(request);
        }
        queues.get_mut().filter(|_| self.uses_queues)?.requests.take_eligible(outline, source)
    }

    /// Calls `keeps` for at least the requests in `scope`, oldest first, and removes those for which it
    /// returns `false`.
    pub fn retain_requests<E: Send + Sync>(
        &mut self,
        outline: &Outline,
        queues: &mut Queues<E, impl Capacity>,
        scope: RequestScope,
        mut keeps: impl FnMut(&mut Request) -> bool,
    ) {
        self.request.take_if(|request| !keeps(request));
        if self.uses_queues
            && let Some(contents) = queues.get_mut()
        {
            contents.requests.retain(outline, scope, keeps);
        }
    }
}
