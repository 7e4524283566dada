//! The agent's data, and the operations of which the generated hooks consist.
//!
//! The operations are `#[inline(always)]` so that a hook is one call in a debug build too. Otherwise
//! their call overhead would dilute the differences between the contenders.

use std::time::Duration;

const TICK_MILLIS: u64 = 16;

/// The `dt` of every tick.
pub const TICK_DURATION: Duration = Duration::from_millis(TICK_MILLIS);

/// The input of a step. Tick-driven charts ignore it.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Event {
    E0,
    E1,
    E2,
    E3,
    E4,
    E5,
    E6,
    E7,
}

impl Event {
    pub const ALL: [Self; 8] =
        [Self::E0, Self::E1, Self::E2, Self::E3, Self::E4, Self::E5, Self::E6, Self::E7];
}

/// A linear congruential generator.
#[derive(Clone)]
pub struct Random(u32);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(seed.wrapping_mul(0x9E37_79B9))
    }

    /// Returns a number below `2^bit_count`, from the high bits, which have the longest period.
    #[inline(always)]
    pub fn generate_bits(&mut self, bit_count: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (((self.0 as u64) << bit_count) >> 32) as u32
    }

    pub fn generate_events(&mut self, event_count: usize) -> Vec<Event> {
        let bit_count = Event::ALL.len().ilog2();
        (0..event_count).map(|_| Event::ALL[self.generate_bits(bit_count) as usize]).collect()
    }
}

/// The data of one visit to a state, in the `behavior` style.
#[derive(Clone, Copy, Default)]
pub struct Visit {
    update_count: u32,
}

impl Visit {
    #[inline(always)]
    pub fn count_update(&mut self) {
        self.update_count += 1;
    }
}

/// The hashes depend on the order of the calls, and `tag` identifies the calling state.
#[derive(Clone)]
pub struct Agent {
    transition_hash: u32,
    update_hash: u32,
    random: Random,
    /// One for each condition of the active and suspended states, in ticks.
    countdowns: [u8; 16],
}

impl Agent {
    pub fn new(index: usize) -> Self {
        let random = Random::new(index as u32);
        Self { transition_hash: 0, update_hash: 0, random, countdowns: [0; _] }
    }

    #[inline(always)]
    pub fn record_entry(&mut self, tag: u32) {
        self.transition_hash = self.transition_hash.wrapping_mul(5).wrapping_add(tag);
    }

    #[inline(always)]
    pub fn record_update(&mut self, tag: u32) {
        self.update_hash = self.update_hash.wrapping_mul(3) ^ tag;
    }

    #[inline(always)]
    pub fn record_exit(&mut self, tag: u32) {
        self.transition_hash = self.transition_hash.wrapping_mul(9) ^ tag;
    }

    #[inline(always)]
    pub fn record_visit(&mut self, visit: Visit) {
        self.transition_hash ^= visit.update_count;
    }

    #[inline(always)]
    pub fn reset_countdown<const INDEX: usize, const MIN_TICKS: u8, const RANDOM_BITS: u32>(
        &mut self,
    ) {
        self.countdowns[INDEX] = MIN_TICKS + self.random.generate_bits(RANDOM_BITS) as u8;
    }

    /// Wraps past zero, so that a resumed state does not repeat its push on the next tick.
    #[inline(always)]
    pub fn decrement_countdown<const INDEX: usize>(&mut self) {
        self.countdowns[INDEX] = self.countdowns[INDEX].wrapping_sub(1);
    }

    #[inline(always)]
    pub fn is_expired<const INDEX: usize>(&self) -> bool {
        self.countdowns[INDEX] == 0
    }

    /// The guard of an event edge. It makes agents diverge although they receive the same events.
    #[inline(always)]
    pub fn is_countdown_even<const INDEX: usize>(&self) -> bool {
        self.countdowns[INDEX] & 1 == 0
    }

    /// Returns the time until the countdown expires, a whole multiple of [`TICK_DURATION`].
    #[inline(always)]
    pub fn get_delay<const INDEX: usize>(&self) -> Duration {
        Duration::from_millis(TICK_MILLIS * self.countdowns[INDEX] as u64)
    }
}

/// Returns a checksum of every hook call of `agents`, independent of the order of the agents.
pub fn compute_checksum<'a>(agents: impl Iterator<Item = &'a Agent>) -> u64 {
    agents
        .map(|agent| u64::from(agent.transition_hash) << 32 | u64::from(agent.update_hash))
        .fold(0, u64::wrapping_add)
}
