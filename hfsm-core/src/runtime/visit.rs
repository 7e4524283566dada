//! The words of one active or suspended state: its entry time, its phase, its timers and its countdowns.
//!
//! A timer's word holds the age at which it is due or, for a count of ticks, the tick. Ages do not
//! depend on the clock, so suspending or moving a visit leaves them unchanged.

mod countdowns;

use core::cmp::Reverse;

use super::clock::{Clock, MAX_NANOS, to_nanos};
use crate::chart::{EdgeId, Features, Node, Outline, StateId, Trigger};

/// The unit of a machine's memory. Only this layer can interpret it.
#[derive(Clone, Copy, Debug)]
pub struct Word(pub(super) u64);

impl Word {
    pub(crate) const ZERO: Self = Self(0);
}

/// Marks a timer that has fired, or whose delay is not computed yet.
const DISARMED: u64 = 1 << 63;

const ENTRY_TIME: usize = 0;
const PROGRESS: usize = 1;

/// The phase that a state gets on its next tick.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Progress {
    /// An index into `Lifecycle::ALL`.
    pub phase: u16,
    /// It is the first phase, and has not been delivered.
    pub is_entry_pending: bool,
    /// How often in a row it has been delivered.
    pub tick_count: u32,
}

/// A view of a visit through `W`, a shared or a mutable slice that contains its words at `offset`.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a, W = &'a [Word]> {
    outline: &'a Outline,
    node: &'a Node,
    words: W,
    offset: usize,
    clock: Clock,
}

/// The most by which a timer may fire early, in nanoseconds.
const MAX_TOLERANCE: u64 = 10_000;

/// How far short of a deadline ticks of `dt` nanoseconds may fall and still reach it. Each may have lost
/// a nanosecond to truncation, or a part in 2^23 in an `f32`.
#[inline]
pub(crate) fn get_tolerance(dt: u64) -> u64 {
    MAX_TOLERANCE.min(dt / 1024)
}

impl<'a, W: AsRef<[Word]>> Visit<'a, W> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        outline: &'a Outline,
        state: StateId,
        words: W,
        offset: usize,
        clock: Clock,
    ) -> Self {
        Self { outline, node: outline.node(state), words, offset, clock }
    }

    /// The visit of an active state.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn from_node(outline: &'a Outline, node: &'a Node, words: W, clock: Clock) -> Self {
        Self { outline, node, words, offset: node.visit_offset as usize, clock }
    }

    /// Nanoseconds since the state was entered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn age(&self) -> u64 {
        if self.node.has(Features::VISIT) { self.get_signed_age().max(0) as u64 } else { 0 }
    }

    /// Negative after a timer has fired early, and while the clock is set back to a deadline.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_signed_age(&self) -> i64 {
        self.clock.nanos.wrapping_sub(self.read(ENTRY_TIME)) as i64
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn progress(&self) -> Progress {
        debug_assert!(self.outline.has(Features::STORED_PHASES));
        let word = self.read(PROGRESS);
        Progress {
            phase: word as u16,
            is_entry_pending: word >> 16 & 1 == 1,
            tick_count: (word >> 32) as u32,
        }
    }

    /// Returns `true` if `timer` is armed and has reached its deadline, given ticks of `dt` nanoseconds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_due(&self, timer: EdgeId, dt: u64) -> bool {
        let deadline = self.read(self.timer_index(timer));
        if self.counts_ticks(timer) {
            return deadline <= self.clock.ticks;
        }
        if deadline > (self.get_signed_age() as u64).wrapping_add(MAX_TOLERANCE) {
            return false;
        }
        core::hint::cold_path();
        if deadline & DISARMED != 0 {
            return false;
        }
        let delay = self.get_period(timer).unwrap_or(deadline);
        deadline == 0 || self.get_lateness(timer) >= -(get_tolerance(dt).min(delay / 2) as i64)
    }

    /// The nanoseconds since the deadline of `timer`, which is armed and does not count ticks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_lateness(&self, timer: EdgeId) -> i64 {
        self.get_signed_age().saturating_sub(self.read(self.timer_index(timer)) as i64)
    }

    /// Returns `true` if the due `timer` has a delay, and that ended within the last `dt` nanoseconds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_punctual(&self, timer: EdgeId, dt: u64) -> bool {
        !self.counts_ticks(timer)
            && self.read(self.timer_index(timer)) != 0
            && self.get_lateness(timer) < dt as i64
    }

    /// The nanoseconds until a timer of this visit needs a tick. A timeout that has been refused waits
    /// for its guard or a veto, and does not count.
    pub fn find_next_timeout(&self) -> Option<u64> {
        let get_remaining = |timer| match self.read(self.timer_index(timer)) {
            deadline if deadline & DISARMED != 0 => None,
            deadline if self.counts_ticks(timer) || deadline == 0 => Some(0),
            _ => match self.get_lateness(timer) {
                lateness @ ..0 => Some(lateness.unsigned_abs()),
                _ => self.get_period(timer).map(|_| 0),
            },
        };
        self.node.timer_range().map(EdgeId).filter_map(get_remaining).min()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get_period(&self, timer: EdgeId) -> Option<u64> {
        match self.outline.edge(timer).trigger {
            Trigger::Every(period) => Some(to_nanos(period)),
            _ => None,
        }
    }

    /// A key that sorts the most overdue timer first, and equals as declared.
    #[inline]
    pub fn rank_timer(&self, timer: EdgeId, dt: u64) -> (Reverse<i128>, EdgeId) {
        let deadline = i128::from(self.read(self.timer_index(timer)) & !DISARMED);
        let overdue = if self.counts_ticks(timer) {
            (i128::from(self.clock.ticks) - deadline) * i128::from(dt)
        } else {
            i128::from(self.get_signed_age()) - deadline
        };
        (Reverse(overdue), timer)
    }

    /// The age at which `timer` is due or, for a count of ticks, how many are left. `None` if it is
    /// disarmed.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn get_deadline(&self, timer: EdgeId) -> Option<i64> {
        let deadline = self.read(self.timer_index(timer));
        let origin = if self.counts_ticks(timer) { self.clock.ticks } else { 0 };
        (deadline & DISARMED == 0).then_some(deadline.wrapping_sub(origin) as i64)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn counts_ticks(&self, timer: EdgeId) -> bool {
        self.node.has(Features::TICK_TIMEOUTS)
            && matches!(self.outline.edge(timer).trigger, Trigger::AfterTicks(_))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn timer_index(&self, timer: EdgeId) -> usize {
        debug_assert!(self.node.timer_range().contains(&timer.0));
        (self.outline.shape.timer_offset + timer.0 - self.node.timer_range().start) as usize
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&self, index: usize) -> u64 {
        debug_assert!(index < self.node.visit_len as usize);
        self.words.as_ref()[self.offset + index].0
    }
}

impl<'a> Visit<'a, &'a mut [Word]> {
    /// Sets the age to zero, and arms the timers whose delays are constants.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(&mut self) {
        self.set_age(0);
        if !self.node.has(Features::TIMERS.or(Features::COUNTDOWNS)) {
            return;
        }
        for index in self.get_countdown_words() {
            *self.word_mut(index) = DISARMED;
        }
        for timer in self.node.timer_range().map(EdgeId) {
            *self.word_mut(self.timer_index(timer)) = match self.outline.edge(timer).trigger {
                Trigger::After(delay) | Trigger::Every(delay) => to_nanos(delay),
                Trigger::AfterTicks(tick_count) => self.clock.ticks + u64::from(tick_count),
                _ => DISARMED,
            };
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_age(&mut self, age: u64) {
        *self.word_mut(ENTRY_TIME) = self.clock.nanos.wrapping_sub(age);
    }

    #[inline]
    pub fn clamp_age(&mut self) {
        self.set_signed_age(self.get_signed_age());
    }

    /// Clamps `age`, which may come from a save, to what a visit can reach.
    #[inline]
    pub fn set_signed_age(&mut self, age: i64) {
        self.set_age(age.clamp(-(MAX_TOLERANCE as i64), 2 * MAX_NANOS as i64) as u64);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_progress(&mut self, Progress { phase, is_entry_pending, tick_count }: Progress) {
        debug_assert!(self.outline.has(Features::STORED_PHASES));
        *self.word_mut(PROGRESS) =
            u64::from(phase) | u64::from(is_entry_pending) << 16 | u64::from(tick_count) << 32;
    }

    /// The inverse of [`get_deadline`](Self::get_deadline).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_deadline(&mut self, timer: EdgeId, deadline: Option<i64>) {
        let origin = if self.counts_ticks(timer) { self.clock.ticks } else { 0 };
        *self.word_mut(self.timer_index(timer)) = deadline
            .map_or(DISARMED, |deadline| origin.saturating_add_signed(deadline).min(DISARMED - 1));
    }

    /// Keeps `timer` from firing again in this visit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn disarm_timer(&mut self, timer: EdgeId) {
        *self.word_mut(self.timer_index(timer)) |= DISARMED;
    }

    /// Moves the deadline of the `every` edge `timer` on by `period_count` periods.
    #[inline]
    pub fn skip_periods(&mut self, timer: EdgeId, period_count: u64) {
        // Clamping the age leaves room for the sum.
        if self.read(self.timer_index(timer)) > MAX_NANOS {
            self.rebase(self.clock);
        }
        *self.word_mut(self.timer_index(timer)) +=
            self.get_period(timer).unwrap_or(0) * period_count;
    }

    /// Drops the repeats that are overdue of each `every` edge and each timeout that restarts this state,
    /// so that they keep their phase.
    pub fn skip_backlog(&mut self) {
        for timer in self.node.timer_range().map(EdgeId) {
            if self.counts_ticks(timer) || !self.is_due(timer, 0) {
                continue;
            }
            let (edge, lateness) = (self.outline.edge(timer), self.get_lateness(timer) as u64);
            if let Some(period) = self.get_period(timer) {
                self.skip_periods(timer, lateness / period + 1);
            } else if edge.target == edge.source
                && let Some(age) = lateness.checked_rem(self.read(self.timer_index(timer)))
            {
                self.set_age(age);
            }
        }
    }

    /// Converts words that were written under the clock `from` to this visit's clock, keeping the age
    /// and the remaining time of each timer. An age above [`MAX_NANOS`] is clamped.
    pub fn rebase(&mut self, from: Clock) {
        let age = from.nanos.wrapping_sub(self.read(ENTRY_TIME));
        // An age is below three epochs, so anything above is negative.
        let excess = if age >= !MAX_NANOS { 0 } else { age.saturating_sub(MAX_NANOS) };
        self.set_age(age - excess);
        for timer in self.node.timer_range().map(EdgeId) {
            let (index, ticks) = (self.timer_index(timer), self.clock.ticks);
            let deadline = self.read(index);
            *self.word_mut(index) = match self.counts_ticks(timer) {
                _ if deadline & DISARMED != 0 => deadline,
                true => ticks.saturating_add_signed(deadline.wrapping_sub(from.ticks) as i64),
                false => deadline.saturating_sub(excess),
            };
        }
        for index in 0..self.get_countdown_count() {
            let end = self.get_countdown_end(index);
            self.set_countdown_end(index, end.map(|end| end.saturating_sub_unsigned(excess)));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        debug_assert!(index < self.node.visit_len as usize);
        &mut self.words[self.offset + index].0
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests;
