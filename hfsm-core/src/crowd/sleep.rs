//! Which of a block's agents a tick can skip, and until when.

use alloc::vec::Vec;

use super::block::BLOCK_LEN;
use crate::chart::{EdgeId, Features, Outline, StateId};
use crate::runtime::{Clock, Configuration, Header, Status};

const NEVER: u64 = u64::MAX;
const CHUNK_LEN: usize = u64::BITS as usize;

/// An agent with one of these in an active state must be ticked.
const NEEDS_TICK: Features = Features::UPDATE_HOOKS
    .or(Features::CONDITIONS)
    .or(Features::CHECK_HOOKS)
    .or(Features::EVENTLESS);

/// Returns `true` if an agent in `leaf` cannot sleep, whatever its other regions do.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn needs_tick(outline: &Outline, leaf: StateId) -> bool {
    outline.has(Features::VARYING_PHASES)
        || outline.node(leaf).chain_features.intersects(NEEDS_TICK)
}

/// By row.
pub(super) struct SleepTable {
    /// One bit for each agent.
    is_asleep: [u64; BLOCK_LEN / CHUNK_LEN],
    sleeper_count: usize,
    by_time: DeadlineIndex,
    by_ticks: DeadlineIndex,
}

impl SleepTable {
    pub const EMPTY: Self = Self {
        is_asleep: [0; _],
        sleeper_count: 0,
        by_time: DeadlineIndex::EMPTY,
        by_ticks: DeadlineIndex::EMPTY,
    };

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sleeper_count(&self) -> usize {
        self.sleeper_count
    }

    /// The rows below `len` that are awake now, in rising order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_awake_rows(&self, len: usize) -> impl Iterator<Item = usize> + use<> {
        (0..len).step_by(CHUNK_LEN).zip(self.is_asleep).flat_map(move |(start, is_asleep)| {
            let mut is_awake = !is_asleep & u64::MAX >> CHUNK_LEN.saturating_sub(len - start);
            core::iter::from_fn(move || {
                let offset = is_awake.lowest_one()?;
                is_awake &= is_awake - 1;
                Some(start + offset as usize)
            })
        })
    }

    /// Puts the agent in `row` to sleep until its next timer if nothing else can happen to it in a
    /// tick, and otherwise wakes it.
    pub fn update_row(&mut self, row: usize, header: &Header, configuration: Configuration<'_>) {
        let outline = configuration.outline();
        let can_sleep = match header.status() {
            Status::Running => {
                header.is_ready()
                    && !header.has_pending_entries()
                    && configuration.leaves(StateId::ROOT).all(|leaf| !needs_tick(outline, leaf))
            }
            Status::Fresh => false,
            Status::Stopped | Status::Finished => !header.is_in_call(),
        };
        if !can_sleep {
            return self.wake_row(row);
        }
        let (mut time, mut tick) = (NEVER, NEVER);
        if header.status() == Status::Running {
            (time, tick) = find_next_deadlines(configuration);
        }
        self.set_row(row, true, time, tick);
    }

    #[inline]
    pub fn wake_row(&mut self, row: usize) {
        if self.get_bit(row) {
            self.set_row(row, false, NEVER, NEVER);
        }
    }

    /// Wakes the agents that may have a timer due at `clock`, or up to `tolerance` nanoseconds later.
    #[inline]
    pub fn wake_expired(&mut self, clock: Clock, tolerance: u64) {
        let Self { is_asleep, sleeper_count, by_time, by_ticks } = self;
        let mut wake = |row: usize| {
            *sleeper_count -= (is_asleep[row / CHUNK_LEN] >> (row % CHUNK_LEN) & 1) as usize;
            is_asleep[row / CHUNK_LEN] &= !(1 << (row % CHUNK_LEN));
        };
        by_time.drain_expired(clock.nanos_in_epoch() + tolerance, &mut wake);
        by_ticks.drain_expired(clock.ticks, &mut wake);
    }

    /// Moves the entry of the last row, `last`, to `row`.
    pub fn swap_remove(&mut self, row: usize, last: usize) {
        self.set_row(row, self.get_bit(last), self.by_time.get(last), self.by_ticks.get(last));
        self.set_row(last, false, NEVER, NEVER);
    }

    pub fn copy_from(&mut self, source: &Self) {
        (self.is_asleep, self.sleeper_count) = (source.is_asleep, source.sleeper_count);
        self.by_time.copy_from(&source.by_time);
        self.by_ticks.copy_from(&source.by_ticks);
    }

    fn get_bit(&self, row: usize) -> bool {
        self.is_asleep[row / CHUNK_LEN] >> (row % CHUNK_LEN) & 1 == 1
    }

    fn set_row(&mut self, row: usize, is_asleep: bool, time: u64, tick: u64) {
        if self.get_bit(row) != is_asleep {
            self.is_asleep[row / CHUNK_LEN] ^= 1 << (row % CHUNK_LEN);
            self.sleeper_count =
                if is_asleep { self.sleeper_count + 1 } else { self.sleeper_count - 1 };
        }
        self.by_time.set(row, time);
        self.by_ticks.set(row, tick);
    }
}

/// The nanosecond of the epoch and the tick at which the next timers are due.
fn find_next_deadlines(configuration: Configuration<'_>) -> (u64, u64) {
    let (clock, mut time, mut tick) = (configuration.clock(), NEVER, NEVER);
    for state in configuration.active_states() {
        let visit = configuration.visit(state);
        for timer in configuration.outline().node(state).timer_range().map(EdgeId) {
            match visit.get_deadline(timer) {
                Some(remaining) if visit.counts_ticks(timer) => {
                    tick = tick.min(clock.ticks.saturating_add_signed(remaining))
                }
                Some(age) => {
                    time =
                        time.min(clock.nanos_in_epoch() + (age as u64).saturating_sub(visit.age()))
                }
                None => {}
            }
        }
    }
    (time, tick)
}

/// A deadline per row, under two levels of lower bounds, so that finding the few that have expired
/// reads little. It takes no memory until a deadline is set.
struct DeadlineIndex {
    rows: Vec<u64>,
    chunk_bounds: Vec<u64>,
    bound: u64,
}

impl DeadlineIndex {
    const EMPTY: Self = Self { rows: Vec::new(), chunk_bounds: Vec::new(), bound: NEVER };

    fn get(&self, row: usize) -> u64 {
        self.rows.get(row).copied().unwrap_or(NEVER)
    }

    fn set(&mut self, row: usize, deadline: u64) {
        if deadline != NEVER && self.rows.is_empty() {
            self.rows.resize(BLOCK_LEN, NEVER);
            self.chunk_bounds.resize(BLOCK_LEN / CHUNK_LEN, NEVER);
        }
        if let Some(entry) = self.rows.get_mut(row) {
            *entry = deadline;
            self.chunk_bounds[row / CHUNK_LEN] = self.chunk_bounds[row / CHUNK_LEN].min(deadline);
            self.bound = self.bound.min(deadline);
        }
    }

    /// Clears the deadlines up to `now`, and passes their rows to `on_expired`.
    #[inline]
    fn drain_expired(&mut self, now: u64, on_expired: &mut impl FnMut(usize)) {
        if self.bound > now {
            return;
        }
        self.bound = NEVER;
        for (index, (bound, chunk)) in
            self.chunk_bounds.iter_mut().zip(self.rows.chunks_mut(CHUNK_LEN)).enumerate()
        {
            if *bound <= now {
                *bound = NEVER;
                for (offset, deadline) in chunk.iter_mut().enumerate() {
                    if *deadline <= now {
                        *deadline = NEVER;
                        on_expired(index * CHUNK_LEN + offset);
                    }
                    *bound = (*bound).min(*deadline);
                }
            }
            self.bound = self.bound.min(*bound);
        }
    }

    fn copy_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
        self.chunk_bounds.clone_from(&source.chunk_bounds);
        self.bound = source.bound;
    }
}
