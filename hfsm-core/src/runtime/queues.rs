//! What hooks ask for, and the other memory that many machines never need.

mod pending;

pub(crate) use pending::Pending;

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::time::Duration;

use super::buffer::Fifo;
use super::failures::{FailedEntries, FailedEntry};
use super::postponed::PostponedEvents;
use super::requests::RequestQueue;
use super::stack::Stack;
use super::{Capacity, Clock, CloneEvent, InternalEvent, Scratch, StackView, Target, VetoPolicy};
#[cfg(feature = "alloc")]
use super::{TimerHeap, veto_cache::VetoCache};
use crate::chart::{Outline, StateId, TransitionDomain};
use crate::error::Error;

/// A transition that a hook has asked for.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub source: StateId,
    pub target: Target,
    pub policy: VetoPolicy,
    /// It was made before the current round of selection began, which serves or drops it.
    pub is_eligible: bool,
}

/// A vetoed request that is retried on each tick.
#[derive(Clone, Copy)]
pub(crate) struct ParkedRequest {
    pub target: StateId,
    pub vetoed_by: StateId,
}

/// With the `alloc` feature this is one pointer, allocated on first use and then kept.
pub(crate) struct Queues<E: Send + Sync, C: Capacity> {
    #[cfg(feature = "alloc")]
    contents: Option<Box<Contents<E, C>>>,
    #[cfg(not(feature = "alloc"))]
    contents: Contents<E, C>,
}

struct Contents<E: Send + Sync, C: Capacity> {
    // These four are empty between calls.
    requests: RequestQueue<C>,
    events: C::Events<InternalEvent<E>>,
    error: Option<Error>,
    failed_entries: FailedEntries<C>,

    /// What the hook has failed with whose error was returned last.
    failure: Option<E>,
    postponed: PostponedEvents<E, C>,
    parked: Option<ParkedRequest>,
    stack: Stack<C>,
    #[cfg(feature = "alloc")]
    scratch: Option<Box<Scratch<C>>>,
    #[cfg(feature = "alloc")]
    timer_heap: TimerHeap,
    #[cfg(feature = "alloc")]
    veto_cache: VetoCache,
    /// Set only by an exploration. A copy of the machine does not inherit it.
    #[cfg(feature = "testing")]
    read_log: Option<alloc::sync::Arc<super::ReadLog>>,
}

impl<E: Send + Sync, C: Capacity> Contents<E, C> {
    const EMPTY: Self = Self {
        requests: RequestQueue::EMPTY,
        events: Fifo::EMPTY,
        error: None,
        failed_entries: FailedEntries::EMPTY,
        failure: None,
        postponed: PostponedEvents::EMPTY,
        parked: None,
        stack: Stack::EMPTY,
        #[cfg(feature = "alloc")]
        scratch: None,
        #[cfg(feature = "alloc")]
        timer_heap: TimerHeap::CLOSED,
        #[cfg(feature = "alloc")]
        veto_cache: VetoCache::EMPTY,
        #[cfg(feature = "testing")]
        read_log: None,
    };
}

#[cfg(feature = "alloc")]
impl<E: Send + Sync, C: Capacity> Queues<E, C> {
    pub const EMPTY: Self = Self { contents: None };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self) -> Option<&Contents<E, C>> {
        self.contents.as_deref()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_mut(&mut self) -> Option<&mut Contents<E, C>> {
        self.contents.as_deref_mut()
    }

    fn get_or_create(&mut self) -> &mut Contents<E, C> {
        self.contents.get_or_insert_with(|| Box::new(Contents::EMPTY))
    }

    /// Empty lists, which [`return_scratch`](Self::return_scratch) keeps for the next time.
    pub fn take_scratch(&mut self) -> Box<Scratch<C>> {
        self.get_or_create().scratch.take().unwrap_or_else(|| Box::new(Scratch::EMPTY))
    }

    pub fn return_scratch(&mut self, mut scratch: Box<Scratch<C>>) {
        scratch.clear();
        self.get_or_create().scratch = Some(scratch);
    }

    pub fn timer_heap_mut(&mut self) -> &mut TimerHeap {
        &mut self.get_or_create().timer_heap
    }

    #[inline]
    pub fn invalidate_timers(&mut self, domain: TransitionDomain) {
        if let Some(contents) = self.get_mut() {
            contents.timer_heap.add_changed_domain(domain);
        }
    }

    pub fn veto_cache_mut(&mut self) -> &mut VetoCache {
        &mut self.get_or_create().veto_cache
    }

    #[cfg(feature = "testing")]
    pub fn set_read_log(&mut self, log: alloc::sync::Arc<super::ReadLog>) {
        self.get_or_create().read_log = Some(log);
    }

    /// Moves the events and the error to `other`. Done events name states by id, and are dropped.
    pub fn transfer_events(&mut self, other: &mut Self, map_state: impl Fn(StateId) -> StateId) {
        while let Some(event) = self.pop_event() {
            match event {
                InternalEvent::Raised(_) => other.push_event(event),
                InternalEvent::Failed(state, event) => {
                    other.push_event(InternalEvent::Failed(map_state(state), event))
                }
                InternalEvent::Done(_) => {}
            }
        }
        while let Some(entry) = self.failed_entries().and_then(FailedEntries::first) {
            self.get_or_create().failed_entries.retain(|other| other.state != entry.state);
            other
                .get_or_create()
                .failed_entries
                .add(FailedEntry { state: map_state(entry.state), ..entry });
        }
        if let Some(postponed) = self.postponed_mut().filter(|events| !events.is_empty()) {
            core::mem::swap(postponed, &mut other.get_or_create().postponed);
        }
        self.take_error().into_iter().for_each(|error| other.set_error(error));
    }

    /// Exchanges what outlasts a call, the stack, the parked request and postponed events, with `other`.
    pub fn swap_persistent(&mut self, other: &mut Self) {
        let (own, other) = (self.get_or_create(), other.get_or_create());
        core::mem::swap(&mut own.stack, &mut other.stack);
        core::mem::swap(&mut own.parked, &mut other.parked);
        core::mem::swap(&mut own.postponed, &mut other.postponed);
    }
}

#[cfg(not(feature = "alloc"))]
impl<E: Send + Sync, C: Capacity> Queues<E, C> {
    pub const EMPTY: Self = Self { contents: Contents::EMPTY };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(&self) -> Option<&Contents<E, C>> {
        Some(&self.contents)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_mut(&mut self) -> Option<&mut Contents<E, C>> {
        Some(&mut self.contents)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_or_create(&mut self) -> &mut Contents<E, C> {
        &mut self.contents
    }

    /// Empty lists on the call stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_scratch(&mut self) -> Scratch<C> {
        Scratch::EMPTY
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn return_scratch(&mut self, _: Scratch<C>) {}
}

impl<E: Send + Sync, C: Capacity> Queues<E, C> {
    pub const STACK_CAPACITY: usize = Stack::<C>::CAPACITY;
    pub const CAN_POSTPONE: bool = PostponedEvents::<E, C>::HAS_CAPACITY;

    #[inline]
    pub fn postponed(&self) -> Option<&PostponedEvents<E, C>> {
        Some(&self.get().filter(|_| Self::CAN_POSTPONE)?.postponed)
    }

    #[inline]
    pub fn postponed_mut(&mut self) -> Option<&mut PostponedEvents<E, C>> {
        Some(&mut self.get_mut().filter(|_| Self::CAN_POSTPONE)?.postponed)
    }

    pub fn prepare_postponed(&mut self, clone_event: CloneEvent<E>) -> &mut PostponedEvents<E, C> {
        let postponed = &mut self.get_or_create().postponed;
        postponed.set_clone_event(clone_event);
        postponed
    }

    #[inline]
    pub fn failed_entries(&self) -> Option<&FailedEntries<C>> {
        Some(&self.get()?.failed_entries)
    }

    #[inline]
    pub fn failed_entries_mut(&mut self) -> Option<&mut FailedEntries<C>> {
        Some(&mut self.get_mut()?.failed_entries)
    }

    // These two are not inlined, since each state's code calls them.

    #[cold]
    #[inline(never)]
    pub fn try_begin_entry(&mut self, outline: &Outline, state: StateId) -> bool {
        self.failed_entries_mut().is_none_or(|failures| {
            failures.last_source = None;
            !failures.is_skipped(outline, state)
        })
    }

    #[cold]
    #[inline(never)]
    pub fn try_finish_entry(&mut self, entry: FailedEntry) -> bool {
        self.failed_entries_mut().is_none_or(|failures| !failures.add_if_failed(entry))
    }

    pub fn has_failure_of(&self, state: StateId) -> bool {
        self.find_failure(Some(state)).is_some()
    }

    /// Removes the oldest failure of `state`, or of any state.
    pub fn remove_failure(&mut self, state: Option<StateId>) -> Option<InternalEvent<E>> {
        let index = self.find_failure(state)?;
        self.get_mut()?.events.remove(index)
    }

    fn find_failure(&self, state: Option<StateId>) -> Option<usize> {
        self.get()?.events.position(|event| matches!(event, InternalEvent::Failed(source, _) if state.is_none_or(|state| state == *source)))
    }

    /// Records `error` with the `event` that it describes, unless the call has an error already.
    pub fn set_failure(&mut self, error: Error, event: Option<E>) {
        let contents = self.get_or_create();
        if contents.error.is_none() {
            (contents.error, contents.failure) = (Some(error), event);
        }
    }

    pub fn take_failure(&mut self) -> Option<E> {
        self.get_mut()?.failure.take()
    }

    #[inline]
    pub fn parked(&self) -> Option<ParkedRequest> {
        self.get()?.parked
    }

    #[inline]
    pub fn has_vetoed_parked(&self, state: StateId) -> bool {
        self.parked().is_some_and(|parked| parked.vetoed_by == state)
    }

    pub(super) fn replace_parked(
        &mut self,
        parked: Option<ParkedRequest>,
    ) -> Option<ParkedRequest> {
        let contents = if parked.is_some() { self.get_or_create() } else { self.get_mut()? };
        core::mem::replace(&mut contents.parked, parked)
    }

    pub fn stack_mut(&mut self) -> &mut Stack<C> {
        &mut self.get_or_create().stack
    }

    // These three are not inlined, since most machines have no stack.

    #[inline(never)]
    pub fn is_pushed(&self, outline: &Outline, state: StateId) -> bool {
        self.view_stack(outline).find_pushed(state).is_some()
    }

    #[inline(never)]
    pub fn has_pushed_in(&self, outline: &Outline, domain: TransitionDomain) -> bool {
        self.view_stack(outline).has_pushed_in(domain)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn is_suspended(&self, outline: &Outline, state: StateId) -> bool {
        self.view_stack(outline).find_suspended(state).is_some()
    }

    #[inline]
    pub fn has_events(&self) -> bool {
        self.event_count() > 0
    }

    #[inline]
    pub fn event_count(&self) -> usize {
        self.get().map_or(0, |contents| contents.events.count())
    }

    #[inline]
    pub fn pop_event(&mut self) -> Option<InternalEvent<E>> {
        self.get_mut()?.events.pop_front()
    }

    pub fn clear_events(&mut self) {
        while self.pop_event().is_some() {}
    }

    #[inline]
    pub fn take_error(&mut self) -> Option<Error> {
        let contents = self.get_mut()?;
        // The next call, which may be another agent's, must not see it.
        contents.failed_entries.last_source = None;
        contents.error.take()
    }

    #[inline]
    pub fn clear_veto_cache(&mut self) {
        #[cfg(feature = "alloc")]
        if let Some(contents) = self.get_mut() {
            contents.veto_cache.clear();
        }
    }
}

/// A copy is made between calls, so it needs only what outlasts one.
impl<E: Send + Sync, C: Capacity> Clone for Queues<E, C> {
    fn clone(&self) -> Self {
        let mut copy = Self::EMPTY;
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear_events();
        self.clear_veto_cache();
        if let Some(contents) = self.get_mut() {
            contents.requests.clear();
            #[cfg(feature = "alloc")]
            contents.timer_heap.close();
            contents.stack.copy_from(&Stack::EMPTY);
            contents.postponed.clear();
            (contents.error, contents.failure, contents.failed_entries) =
                (None, None, FailedEntries::EMPTY);
        }
        if let Some(source) = source.postponed().filter(|events| !events.is_empty()) {
            self.get_or_create().postponed.copy_from(source);
        }
        self.replace_parked(source.parked());
        if let Some(source) = source.get().filter(|source| !source.stack.is_empty()) {
            self.stack_mut().copy_from(&source.stack);
        }
    }
}

/// Queues of any capacity, as a `Step` sees them.
pub(crate) trait QueueAccess<E> {
    fn view_stack<'a>(&'a self, outline: &'a Outline) -> StackView<'a>;
    /// Returns `true` if `state` is below a failed entry.
    fn is_skipped(&self, outline: &Outline, state: StateId) -> bool;
    fn push_request(&mut self, request: Request);
    fn push_event(&mut self, event: InternalEvent<E>);
    fn set_error(&mut self, error: Error);
    #[cfg(feature = "testing")]
    fn log_read(&self, read: super::Read);
    fn postpone(
        &mut self,
        outline: &Outline,
        clock: Clock,
        clone_event: CloneEvent<E>,
        event: E,
        wait: Wait,
    );
    fn cancel(&mut self, is_cancelled: &mut dyn FnMut(&E) -> bool) -> usize;
}

/// How an event is postponed.
pub(crate) enum Wait {
    Defer { timeout: Option<Duration> },
    Delay(Duration),
}

impl<E: Send + Sync, C: Capacity> QueueAccess<E> for Queues<E, C> {
    fn view_stack<'a>(&'a self, outline: &'a Outline) -> StackView<'a> {
        #[cfg(feature = "alloc")]
        return self
            .get()
            .map_or(StackView::empty(outline), |contents| contents.stack.view(outline));
        #[cfg(not(feature = "alloc"))]
        return self.contents.stack.view(outline);
    }

    #[cold]
    #[inline(never)]
    fn is_skipped(&self, outline: &Outline, state: StateId) -> bool {
        self.failed_entries().is_some_and(|failures| failures.is_skipped(outline, state))
    }

    fn push_request(&mut self, request: Request) {
        if !self.get_or_create().requests.try_push(request) {
            self.set_error(Error::QueueFull {
                queue: "requests",
                capacity: RequestQueue::<C>::CAPACITY,
            });
        }
    }

    fn push_event(&mut self, event: InternalEvent<E>) {
        let capacity = <C::Events<InternalEvent<E>> as Fifo<InternalEvent<E>>>::CAPACITY;
        if let InternalEvent::Failed(source, _) = event {
            self.get_or_create().failed_entries.last_source = Some(source);
        }
        match &mut self.get_or_create().events {
            events if events.count() < capacity => events.push_back(event),
            _ => self.set_error(Error::QueueFull { queue: "events", capacity }),
        }
    }

    fn set_error(&mut self, error: Error) {
        self.get_or_create().error.get_or_insert(error);
    }

    fn postpone(
        &mut self,
        outline: &Outline,
        clock: Clock,
        clone_event: CloneEvent<E>,
        event: E,
        wait: Wait,
    ) {
        let events = self.prepare_postponed(clone_event);
        let result = match wait {
            Wait::Defer { timeout } => events.defer(outline, event, clock, timeout),
            Wait::Delay(delay) => events.delay(outline, event, clock, delay),
        };
        result.unwrap_or_else(|error| self.set_error(error));
    }

    fn cancel(&mut self, is_cancelled: &mut dyn FnMut(&E) -> bool) -> usize {
        self.postponed_mut().map_or(0, |events| events.cancel(is_cancelled))
    }

    #[cfg(feature = "testing")]
    fn log_read(&self, read: super::Read) {
        if let Some(log) = self.get().and_then(|contents| contents.read_log.as_ref()) {
            log.insert(read);
        }
    }
}

impl Request {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_eligible_from(&self, source: StateId) -> bool {
        self.is_eligible && self.source == source
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests;
