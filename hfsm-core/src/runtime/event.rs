//! Events as a machine holds them: the current one, and those that wait in its queue.

use crate::chart::StateId;

/// Copies an event. A chart has one only if its events are known to be `Clone`.
pub type CloneEvent<E> = Option<fn(&E) -> E>;

/// The event that was taken last.
#[derive(Default)]
pub(crate) enum CurrentEvent<'a, E> {
    #[default]
    None,
    Borrowed(&'a E),
    /// Empty once a hook has moved the event out.
    Owned(&'a mut Option<E>),
}

impl<'a, E> CurrentEvent<'a, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self) -> Option<&E> {
        match self {
            Self::None => None,
            Self::Borrowed(event) => Some(event),
            Self::Owned(event) => event.as_ref(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reborrow(&mut self) -> CurrentEvent<'_, E> {
        match self {
            Self::None => CurrentEvent::None,
            Self::Borrowed(event) => CurrentEvent::Borrowed(event),
            Self::Owned(event) => CurrentEvent::Owned(event),
        }
    }

    pub fn take_owned(&mut self) -> Option<E> {
        if let Self::Owned(event) = self { event.take() } else { None }
    }

    /// Gives up the right to move the event, for a reference that outlives `self`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_borrowed(self) -> Option<&'a E> {
        match self {
            Self::None => None,
            Self::Borrowed(event) => Some(event),
            Self::Owned(event) => event.as_ref(),
        }
    }
}

impl<'a, E> From<Option<&'a E>> for CurrentEvent<'a, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(event: Option<&'a E>) -> Self {
        event.map_or(Self::None, Self::Borrowed)
    }
}

/// An item of the queue that each call empties.
pub(crate) enum InternalEvent<E> {
    Raised(E),
    /// The notice that this state is done.
    Done(StateId),
    /// The error of a hook of this state.
    Failed(StateId, E),
}

/// Where the event of an internal microstep comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EventOrigin {
    Raised,
    Done(StateId),
    Failed(StateId),
    /// It was deferred, and is offered again.
    Deferred,
}

impl<E> InternalEvent<E> {
    #[inline]
    pub fn into_parts(self) -> (EventOrigin, Option<E>) {
        match self {
            Self::Raised(event) => (EventOrigin::Raised, Some(event)),
            Self::Done(state) => (EventOrigin::Done(state), None),
            Self::Failed(state, event) => (EventOrigin::Failed(state), Some(event)),
        }
    }
}
