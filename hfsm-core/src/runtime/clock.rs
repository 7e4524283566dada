//! A machine's time.

use core::time::Duration;

/// The longest span that is distinguished from longer ones: about 146 years.
pub(crate) const MAX_NANOS: u64 = (1 << 62) - 1;

/// Nanoseconds and ticks. Only differences matter, so the nanoseconds wrap: a clock that saturated
/// would stop every later timer after one huge `dt`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Clock {
    pub nanos: u64,
    pub ticks: u64,
}

impl Clock {
    /// Ticks start far from zero, so that an overdue deadline still fits when a machine joins a new crowd.
    pub const START: Self = Self { nanos: 0, ticks: 1 << 40 };

    /// This clock one tick of `dt` later.
    #[inline(always)]
    pub fn advance(self, dt: Duration) -> Self {
        Self { nanos: self.nanos.wrapping_add(to_nanos(dt)), ticks: self.ticks.wrapping_add(1) }
    }

    /// Returns `true` if `nanos` crossed a multiple of 2^62 since `before`. Ages are clamped to
    /// [`MAX_NANOS`] each time, so none can grow enough to wrap.
    #[inline(always)]
    pub fn has_crossed_epoch(self, before: Self) -> bool {
        self.nanos ^ before.nanos > MAX_NANOS
    }

    /// The nanoseconds since the last multiple of 2^62.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn nanos_in_epoch(self) -> u64 {
        self.nanos & MAX_NANOS
    }
}

/// `span` in nanoseconds, at most [`MAX_NANOS`].
#[inline(always)]
pub(crate) const fn to_nanos(span: Duration) -> u64 {
    if span.as_secs() >= MAX_NANOS / 1_000_000_000 { MAX_NANOS } else { span.as_nanos() as u64 }
}
