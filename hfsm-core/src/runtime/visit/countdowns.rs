//! The words of a visit's countdowns, which follow those of its timers.

use core::ops::Range;

use super::{DISARMED, Visit, Word, get_tolerance};
use crate::chart::{Countdown, CountdownKind, Features};
use crate::runtime::to_nanos;

impl<W: AsRef<[Word]>> Visit<'_, W> {
    /// The nanoseconds until `countdown` has elapsed; `None` if it has not been started.
    #[inline]
    pub fn get_time_left(&self, countdown: &Countdown) -> Option<u64> {
        let time_left =
            self.get_countdown_end(countdown.index)?.saturating_sub(self.get_signed_age());
        let tolerance = get_tolerance(to_nanos(countdown.duration));
        Some(if time_left <= tolerance as i64 { 0 } else { time_left as u64 })
    }

    /// Returns `true` unless `countdown` disables its edge or its choice.
    #[inline]
    pub fn is_available(&self, countdown: &Countdown) -> bool {
        match (countdown.kind, self.get_time_left(countdown)) {
            (CountdownKind::Cooldown | CountdownKind::Latch, None) => true,
            (CountdownKind::Cooldown | CountdownKind::Hold, Some(time_left)) => time_left == 0,
            (CountdownKind::Hold, None) | (CountdownKind::Latch, Some(_)) => false,
        }
    }

    /// The age at which the countdown at `index` elapses; `None` if it has not been started.
    #[inline]
    pub fn get_countdown_end(&self, index: u32) -> Option<i64> {
        let word = self.read(self.get_countdown_words().start + index as usize);
        (word & DISARMED == 0).then_some(word as i64)
    }

    #[inline]
    pub fn get_countdown_count(&self) -> u32 {
        self.get_countdown_words().len() as u32
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get_countdown_words(&self) -> Range<usize> {
        if !self.node.has(Features::COUNTDOWNS) {
            return 0..0;
        }
        let timer_count = self.node.timer_range().len();
        self.outline.shape.timer_offset as usize + timer_count..self.node.visit_len as usize
    }
}

impl<'a> Visit<'a, &'a mut [Word]> {
    #[inline]
    pub fn start_countdown(&mut self, countdown: &Countdown) {
        let end = self.get_signed_age().saturating_add(to_nanos(countdown.duration) as i64);
        self.set_countdown_end(countdown.index, Some(end));
    }

    /// The inverse of [`get_countdown_end`](Self::get_countdown_end).
    #[inline]
    pub fn set_countdown_end(&mut self, index: u32, end: Option<i64>) {
        *self.word_mut(self.get_countdown_words().start + index as usize) =
            end.map_or(DISARMED, |end| end.max(0) as u64);
    }
}
