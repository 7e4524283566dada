//! The events that outlast a call: deferred ones, which wait for other states, and delayed ones.

use core::time::Duration;

use super::event::CloneEvent;
use super::visit::get_tolerance;
use super::{Buffer, Capacity, Clock, to_nanos};
use crate::chart::Outline;
use crate::error::Error;

const CANNOT_CLONE: &str = "cannot clone a machine with deferred or delayed events: \
    its event type is not `Clone`, or its builder did not call `clone_events`";

pub(crate) struct PostponedEvents<E: Send + Sync, C: Capacity> {
    /// The oldest first.
    deferred: C::Deferred<Entry<E>>,
    /// The deferred events from this index on have not been offered to the present states.
    next_offer: usize,
    /// The last to fire comes first.
    delayed: C::Delayed<Entry<E>>,
    clone_event: CloneEvent<E>,
}

struct Entry<E> {
    /// `None` while a deferred event is being offered. Deferring it again puts it back.
    event: Option<E>,
    deadline: Option<Deadline>,
}

/// When a delayed event fires, or a deferred one is dropped.
#[derive(Clone, Copy)]
struct Deadline {
    /// On the machine's clock.
    nanos: u64,
    /// How early it may fire. Zero marks a delay of zero, which waits for time to pass.
    half_delay: u64,
}

/// One postponed event, independent of the clock.
#[derive(Clone, Copy)]
pub(crate) struct PostponedEvent<E> {
    pub event: E,
    pub is_delayed: bool,
    /// The nanoseconds until the deadline, and half of the whole delay.
    pub timing: Option<(i64, u64)>,
}

/// The postponed event whose deadline is next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DueEvent {
    is_deferred: bool,
    index: usize,
}

impl<E> PostponedEvent<E> {
    pub fn get_remaining(&self) -> Option<Duration> {
        Some(Duration::from_nanos(self.timing?.0.max(0) as u64))
    }
}

impl Deadline {
    fn new(clock: Clock, delay: Duration) -> Self {
        let delay = to_nanos(delay);
        Self { nanos: clock.nanos.wrapping_add(delay), half_delay: delay.div_ceil(2) }
    }

    fn get_lateness(self, clock: Clock) -> i64 {
        clock.nanos.wrapping_sub(self.nanos) as i64
    }
}

impl<E: Send + Sync, C: Capacity> PostponedEvents<E, C> {
    pub const EMPTY: Self =
        Self { deferred: Buffer::EMPTY, next_offer: 0, delayed: Buffer::EMPTY, clone_event: None };

    /// Whether a machine has room for any.
    pub const HAS_CAPACITY: bool = <C::Deferred<Entry<E>> as Buffer<Entry<E>>>::CAPACITY > 0
        || <C::Delayed<Entry<E>> as Buffer<Entry<E>>>::CAPACITY > 0;

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.deferred.is_empty() && self.delayed.is_empty()
    }

    pub fn clear(&mut self) {
        self.deferred.clear();
        self.delayed.clear();
        self.next_offer = 0;
    }

    pub fn can_clone(&self) -> bool {
        self.is_empty() || self.clone_event.is_some()
    }

    pub fn set_clone_event(&mut self, clone_event: CloneEvent<E>) {
        self.clone_event = clone_event;
    }

    /// Panics unless `source` [can be cloned](Self::can_clone).
    pub fn copy_from(&mut self, source: &Self) {
        let copy = |entry: &Entry<E>| Entry {
            event: entry.event.as_ref().map(source.clone_event.expect(CANNOT_CLONE)),
            deadline: entry.deadline,
        };
        self.clear();
        self.deferred.extend(source.deferred.iter().map(copy));
        self.delayed.extend(source.delayed.iter().map(copy));
        (self.next_offer, self.clone_event) = (source.next_offer, source.clone_event);
    }

    /// An event that is being offered again keeps its position, and its deadline unless `timeout` ends earlier.
    pub fn defer(
        &mut self,
        outline: &Outline,
        event: E,
        clock: Clock,
        timeout: Option<Duration>,
    ) -> Result<(), Error> {
        let deadline = timeout.map(|timeout| Deadline::new(clock, timeout));
        if let Some(entry) = self.find_offered_entry() {
            let deadlines = entry.deadline.into_iter().chain(deadline);
            *entry = Entry {
                event: Some(event),
                deadline: deadlines.min_by_key(|deadline| -deadline.get_lateness(clock)),
            };
            return Ok(());
        }
        self.push_deferred(outline, Entry { event: Some(event), deadline })
    }

    pub fn delay(
        &mut self,
        outline: &Outline,
        event: E,
        clock: Clock,
        delay: Duration,
    ) -> Result<(), Error> {
        self.push_delayed(outline, event, Deadline::new(clock, delay), clock)
    }

    /// Drops the delayed events for which `is_cancelled` returns `true`, and returns their count.
    pub fn cancel(&mut self, is_cancelled: &mut dyn FnMut(&E) -> bool) -> usize {
        let len = self.delayed.len();
        self.delayed.retain(|entry| !entry.event.as_ref().is_some_and(&mut *is_cancelled));
        len - self.delayed.len()
    }

    /// Makes all deferred events wait for an offer, since the active states have changed.
    pub fn restart_offers(&mut self) {
        self.finish_offer();
        self.next_offer = 0;
    }

    pub fn has_offers(&self) -> bool {
        self.next_offer < self.deferred.len()
    }

    pub fn skip_offers(&mut self) {
        self.next_offer = self.deferred.len();
    }

    /// Moves out the oldest event that waits for an offer, until [`finish_offer`](Self::finish_offer).
    pub fn begin_offer(&mut self) -> Option<E> {
        let event = self.deferred.get_mut(self.next_offer)?.event.take();
        self.next_offer += 1;
        event
    }

    /// Removes the entry of the offered event, unless that was deferred again.
    pub fn finish_offer(&mut self) {
        if self.find_offered_entry().is_some() {
            self.next_offer -= 1;
            self.deferred.remove_range(self.next_offer..self.next_offer + 1);
        }
    }

    /// Lets the delays of zero so far expire, since time is about to pass.
    pub fn release_zero_delays(&mut self) {
        let entries = self.deferred.iter_mut().chain(self.delayed.iter_mut());
        for deadline in entries.filter_map(|entry| entry.deadline.as_mut()) {
            deadline.half_delay = deadline.half_delay.max(1);
        }
    }

    /// The event with the earliest deadline that ticks of `dt` nanoseconds have reached at `clock`, and
    /// the nanoseconds since that deadline.
    pub fn find_due_event(&self, clock: Clock, dt: u64) -> Option<(i64, DueEvent)> {
        let get_candidate = |is_deferred| {
            move |(index, entry): (usize, &Entry<E>)| {
                let deadline = entry.deadline.filter(|deadline| deadline.half_delay > 0)?;
                Some((deadline, DueEvent { is_deferred, index }))
            }
        };
        let delayed = self.delayed.iter().enumerate().rev().find_map(get_candidate(false));
        let deferred = self.deferred.iter().enumerate().filter_map(get_candidate(true));
        (delayed.into_iter().chain(deferred))
            .filter(|(deadline, _)| {
                deadline.get_lateness(clock) >= -(get_tolerance(dt).min(deadline.half_delay) as i64)
            })
            .map(|(deadline, event)| (deadline.get_lateness(clock), event))
            .min_by_key(|&(lateness, event)| (-lateness, event))
    }

    /// Removes a delayed event as `Ok`, and a deferred one as `Err`.
    pub fn remove_due_event(&mut self, DueEvent { is_deferred, index }: DueEvent) -> Result<E, E> {
        const IS_PRESENT: &str = "no deadline is served during an offer";
        if is_deferred {
            let event = self.deferred[index].event.take().expect(IS_PRESENT);
            self.deferred.remove_range(index..index + 1);
            self.next_offer -= usize::from(index < self.next_offer);
            return Err(event);
        }
        let event = self.delayed[index].event.take().expect(IS_PRESENT);
        self.delayed.remove_range(index..index + 1);
        Ok(event)
    }

    /// The deferred events from the oldest on, and then the delayed ones in the order of firing.
    pub fn iter(&self, clock: Clock) -> impl Iterator<Item = PostponedEvent<&E>> {
        let deferred = self.deferred.iter().map(|entry| (entry, false));
        deferred.chain(self.delayed.iter().rev().map(|entry| (entry, true))).filter_map(
            move |(entry, is_delayed)| {
                let timing = entry
                    .deadline
                    .map(|deadline| (-deadline.get_lateness(clock), deadline.half_delay));
                Some(PostponedEvent { event: entry.event.as_ref()?, is_delayed, timing })
            },
        )
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut E> {
        let entries = self.deferred.iter_mut().chain(self.delayed.iter_mut());
        entries.filter_map(|entry| entry.event.as_mut())
    }

    /// The inverse of [`iter`](Self::iter), one event at a time.
    #[cfg(feature = "serde")]
    pub fn restore(
        &mut self,
        outline: &Outline,
        clock: Clock,
        postponed: PostponedEvent<E>,
    ) -> Result<(), Error> {
        let PostponedEvent { event, is_delayed, timing } = postponed;
        let deadline = timing.map(|(remaining, half_delay)| {
            let limit = super::MAX_NANOS as i64;
            Deadline {
                nanos: clock.nanos.wrapping_add_signed(remaining.clamp(-limit, limit)),
                half_delay,
            }
        });
        match deadline {
            Some(deadline) if is_delayed => self.push_delayed(outline, event, deadline, clock),
            _ => self.push_deferred(outline, Entry { event: Some(event), deadline }),
        }
    }

    /// Converts the deadlines from the clock `from` to the clock `to`.
    #[cfg(feature = "alloc")]
    pub fn rebase(&mut self, from: Clock, to: Clock) {
        let entries = self.deferred.iter_mut().chain(self.delayed.iter_mut());
        for deadline in entries.filter_map(|entry| entry.deadline.as_mut()) {
            deadline.nanos = deadline.nanos.wrapping_sub(from.nanos).wrapping_add(to.nanos);
        }
    }

    fn find_offered_entry(&mut self) -> Option<&mut Entry<E>> {
        self.deferred.get_mut(self.next_offer.checked_sub(1)?).filter(|entry| entry.event.is_none())
    }

    fn push_deferred(&mut self, outline: &Outline, entry: Entry<E>) -> Result<(), Error> {
        check_room("deferred", self.deferred.len(), outline.event_limits.deferred)?;
        self.next_offer += usize::from(!self.has_offers());
        self.deferred.push(entry);
        Ok(())
    }

    fn push_delayed(
        &mut self,
        outline: &Outline,
        event: E,
        deadline: Deadline,
        clock: Clock,
    ) -> Result<(), Error> {
        check_room("delayed", self.delayed.len(), outline.event_limits.delayed)?;
        let is_later = |entry: &Entry<E>| {
            entry
                .deadline
                .is_some_and(|other| other.get_lateness(clock) < deadline.get_lateness(clock))
        };
        let index = self.delayed.partition_point(is_later);
        self.delayed.push(Entry { event: Some(event), deadline: Some(deadline) });
        self.delayed[index..].rotate_right(1);
        Ok(())
    }
}

fn check_room(kind: &'static str, len: usize, limit: usize) -> Result<(), Error> {
    if len < limit { Ok(()) } else { Err(Error::TooManyEvents { kind, limit }) }
}
