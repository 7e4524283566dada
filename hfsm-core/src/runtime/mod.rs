//! A machine's memory: which states are active, their clocks and timers, the stack and the queues.
//!
//! Nothing here calls a hook or decides a transition. The parts may be fields of a `Machine` or
//! columns of a crowd; a [`Runtime`] borrows them for one call.

mod buffer;
mod clock;
mod configuration;
mod event;
mod failures;
#[cfg(all(test, feature = "alloc"))]
mod fixture;
mod header;
mod lane_index;
mod postponed;
mod queues;
#[cfg(feature = "testing")]
mod reads;
mod requests;
mod slots;
mod stack;
#[cfg(feature = "alloc")]
mod timer_heap;
mod transition;
#[cfg(feature = "alloc")]
mod veto_cache;
mod visit;

#[cfg(not(feature = "alloc"))]
pub use buffer::Fixed;
#[cfg(feature = "alloc")]
pub use buffer::Heap;
pub use buffer::{Buffer, Capacity};
pub(crate) use clock::Clock;
#[cfg(feature = "alloc")]
pub(crate) use clock::MAX_NANOS;
pub(crate) use clock::to_nanos;
pub(crate) use configuration::{Configuration, ConfigurationMut};
pub use event::CloneEvent;
pub(crate) use event::{CurrentEvent, EventOrigin, InternalEvent};
pub(crate) use failures::FailedEntry;
pub(crate) use header::Header;
pub use header::Status;
pub(crate) use postponed::{DueEvent, PostponedEvent};
pub(crate) use queues::{ParkedRequest, Pending, QueueAccess, Queues, Request, Wait};
#[cfg(feature = "testing")]
pub(crate) use reads::{Read, ReadLog};
pub(crate) use requests::RequestScope;
pub use slots::{Owned, OwnedSlot, Pair, Slot, Slots};
#[cfg(feature = "alloc")]
pub(crate) use stack::Stack;
pub(crate) use stack::{Frame, StackView};
#[cfg(feature = "alloc")]
pub(crate) use timer_heap::{TimerHeap, TimerKey};
pub use transition::TransitionInfo;
pub(crate) use transition::{
    ExitSet, Scratch, Target, Transition, TransitionKind, TransitionRequest, TransitionSlices,
    VetoPolicy,
};
pub use visit::Word;
pub(crate) use visit::get_tolerance;
pub(crate) use visit::{Progress, Visit};

use core::time::Duration;

use crate::chart::{Features, Outline, StateId};
use crate::context::Context;
use crate::error::Error;

/// The types in which a chart's machines are stored.
pub trait Storage: Sized + Send + Sync + 'static {
    type Context: Context;
    /// An array for a derived chart, so that its indices are checked while compiling.
    type Words: AsRef<[Word]> + AsMut<[Word]> + ?Sized;
    /// The values of the behaviors.
    type Data: Slots + Clone + Send + Sync;
    type Capacity: Capacity;

    /// The features that the chart may have: exact for a derived chart, all for a built one.
    const FEATURES: Features;

    fn outline(&self) -> &Outline;
    fn get_clone_event(&self) -> CloneEvent<EventIn<Self>>;
}

pub(crate) type EventIn<S> = <<S as Storage>::Context as Context>::Event;
pub(crate) type QueuesIn<S> = Queues<EventIn<S>, <S as Storage>::Capacity>;

/// One machine, borrowed for one call.
pub struct Runtime<'a, S: Storage> {
    pub(crate) program: &'a S,
    pub(crate) header: &'a mut Header,
    pub(crate) words: &'a mut S::Words,
    pub(crate) data: &'a mut S::Data,
    pub(crate) queues: &'a mut QueuesIn<S>,
    pub(crate) call: CallState<'a, EventIn<S>>,
}

/// The same, for decisions that change nothing.
pub struct View<'a, S: Storage> {
    pub(crate) program: &'a S,
    pub(crate) header: &'a Header,
    pub(crate) words: &'a S::Words,
    pub(crate) data: &'a S::Data,
    pub(crate) queues: &'a QueuesIn<S>,
    pub(crate) call: &'a CallState<'a, EventIn<S>>,
}

/// What exists only during a call. It is a local variable, so the compiler can remove what the
/// chart's hooks do not use.
pub(crate) struct CallState<'a, E> {
    pub clock: Clock,
    pub dt: Duration,
    pub event: CurrentEvent<'a, E>,
    pub pending: Pending,
}

impl<E> CallState<'_, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn new(clock: Clock, dt: Duration) -> Self {
        Self { clock, dt, event: CurrentEvent::None, pending: Pending::NONE }
    }

    /// A copy that cannot move the event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn share(&self) -> CallState<'_, E> {
        let Self { clock, dt, pending, .. } = *self;
        CallState { clock, dt, event: self.event.get().into(), pending }
    }
}

impl<'a, S: Storage> Runtime<'a, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn reborrow(&mut self) -> Runtime<'_, S> {
        Runtime {
            program: self.program,
            header: self.header,
            words: self.words,
            data: self.data,
            queues: self.queues,
            call: CallState { event: self.call.event.reborrow(), ..self.call },
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn view(&self) -> View<'_, S> {
        let Self { program, header, words, data, queues, call } = self;
        View { program, header, words, data, queues, call }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn configuration(&self) -> Configuration<'_> {
        Configuration::new(
            self.program.outline(),
            self.header,
            (*self.words).as_ref(),
            self.call.clock,
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn configuration_mut(&mut self) -> ConfigurationMut<'_> {
        ConfigurationMut::new(
            self.program.outline(),
            self.header,
            self.words.as_mut(),
            self.call.clock,
        )
    }

    /// Records `error` for the end of the call, which continues. The first error is the one returned.
    #[inline]
    pub(crate) fn fail(&mut self, error: Error) {
        self.call.pending.fail(self.queues, error);
    }

    /// Records in the header whether deferred or delayed events outlast the call.
    #[inline]
    pub(crate) fn update_postponed_flag(&mut self) {
        self.header
            .set_has_postponed(self.queues.postponed().is_some_and(|events| !events.is_empty()));
    }

    /// Replaces the parked request, and returns the old one.
    pub(crate) fn replace_parked(
        &mut self,
        parked: Option<ParkedRequest>,
    ) -> Option<ParkedRequest> {
        self.header.set_has_parked(parked.is_some());
        if parked.is_some() {
            self.call.pending.use_queues();
        }
        self.queues.replace_parked(parked)
    }

    /// Suspends the active descendants of `parent` under `pushed`. They stay in the configuration
    /// until the caller clears it.
    pub(crate) fn push_frame(&mut self, pushed: StateId, parent: StateId) {
        let configuration = Configuration::new(
            self.program.outline(),
            self.header,
            (*self.words).as_ref(),
            self.call.clock,
        );
        self.queues.stack_mut().push(pushed, parent, configuration);
        self.header.set_has_stack(true);
    }

    /// Removes the frame of `pushed`. If `restores`, its visits continue in the configuration, whose
    /// leaves the caller must set.
    pub(crate) fn remove_frame(&mut self, pushed: StateId, restores: bool) {
        let (outline, stack) = (self.program.outline(), self.queues.stack_mut());
        if restores && let Some(frame) = stack.view(outline).find_pushed(pushed) {
            let words = self.words.as_mut();
            frame.restore_visits(&mut ConfigurationMut::new(
                outline,
                self.header,
                words,
                self.call.clock,
            ));
        }
        stack.remove(outline, pushed);
        self.header.set_has_stack(!stack.is_empty());
    }

    /// Exchanges the suspended states of the frame at `index` with the active ones below its parent.
    #[cfg(feature = "alloc")]
    pub(crate) fn swap_frame(&mut self, stack: &mut Stack<S::Capacity>, index: usize) {
        stack.swap_with(index, &mut self.configuration_mut());
    }
}

impl<S: Storage> Clone for View<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Storage> Copy for View<'_, S> {}

impl<'a, S: Storage> View<'a, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn outline(&self) -> &'a Outline {
        self.program.outline()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn configuration(&self) -> Configuration<'a> {
        Configuration::new(self.outline(), self.header, self.words.as_ref(), self.call.clock)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn has_stack(&self) -> bool {
        S::FEATURES.intersects(Features::STACK) && self.header.has_stack()
    }

    #[inline]
    pub(crate) fn stack(&self) -> StackView<'a> {
        self.queues.view_stack(self.outline())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_suspended(&self, state: StateId) -> bool {
        self.has_stack() && self.queues.is_suspended(self.outline(), state)
    }

    /// Returns `true` if a switch to `target` is a stay: it is active or suspended, or is history of
    /// such a state.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_stay(&self, target: StateId) -> bool {
        let state = self.outline().resolve_history(target);
        self.configuration().is_active(state) || self.is_suspended(state)
    }

    /// Returns `true` if the active `state` has not had its first phase.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_entry_pending(&self, state: StateId) -> bool {
        self.outline().has(Features::DEFERRED_ENTRY)
            && self.configuration().visit(state).progress().is_entry_pending
    }
}
