//! What a built chart is told about its deferred and delayed events.

use super::States;
use crate::chart::EventLimits;
use crate::runtime::CloneEvent;
use crate::{Context, Lifecycle};

pub(super) struct EventSettings<E> {
    pub limits: EventLimits,
    pub clone_event: CloneEvent<E>,
    #[cfg(feature = "serde")]
    pub codec: Option<crate::codec::EventCodec<E>>,
}

impl<E> EventSettings<E> {
    pub const DEFAULT: Self = Self {
        limits: EventLimits::DEFAULT,
        clone_event: None,
        #[cfg(feature = "serde")]
        codec: None,
    };
}

impl<E> Clone for EventSettings<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for EventSettings<E> {}

/// A derived chart finds out by itself whether its events can be cloned and saved.
impl<L: Lifecycle, C: Context> States<L, C> {
    /// Lets a machine be cloned while it holds deferred or delayed events, and lets it defer or take an
    /// event that was sent by reference, as those of a crowd are.
    pub fn clone_events(&mut self) -> &mut Self
    where
        C::Event: Clone,
    {
        self.events.clone_event = Some(C::Event::clone);
        self
    }

    /// Lets a machine be saved while it holds deferred or delayed events.
    #[cfg(feature = "serde")]
    pub fn save_events(&mut self) -> &mut Self
    where
        C::Event: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.events.codec = Some(crate::codec::EventCodec::NEW);
        self
    }

    /// Sets how many deferred events a machine may hold. The default is 1,024.
    pub fn deferred_capacity(&mut self, capacity: usize) -> &mut Self {
        self.events.limits.deferred = capacity;
        self
    }

    /// Sets how many delayed events a machine may hold. The default is 1,024.
    pub fn delayed_capacity(&mut self, capacity: usize) -> &mut Self {
        self.events.limits.delayed = capacity;
        self
    }
}
