//! The limits on running to completion.

#[cfg(feature = "alloc")]
use arrayvec::ArrayVec;

use crate::chart::{Limits, StateId};

/// How many of a cascade's last steps are searched for its cycle.
#[cfg(feature = "alloc")]
const TRAIL_LEN: usize = 64;

/// How many steps a cascade may take in all, as a multiple of its limit on depth.
const MAX_WIDTH: u64 = 1000;

/// The steps that one call has taken to complete.
///
/// Events are handled oldest first, so the queue holds one generation and a part of the next. Each event
/// starts from the depth that the generation before it has reached.
pub(super) struct Cascade {
    depth_limit: u32,
    depth: u32,
    max_depth: u32,
    generation_depth: u32,
    /// How many events of the current generation are still queued.
    generation_len: usize,
    step_count: u64,
    /// A ring of the states that caused the last steps.
    #[cfg(feature = "alloc")]
    trail: ArrayVec<StateId, TRAIL_LEN>,
}

impl Cascade {
    #[inline]
    pub fn new(depth_limit: u32) -> Self {
        Self {
            depth_limit,
            depth: 0,
            max_depth: 0,
            generation_depth: 0,
            generation_len: 0,
            step_count: 0,
            #[cfg(feature = "alloc")]
            trail: ArrayVec::new(),
        }
    }

    /// Queued events count as steps, so that the queue cannot outgrow the limit either.
    #[inline]
    pub fn is_at_limit(&self, queued_count: usize) -> bool {
        let step_limit = u64::from(self.depth_limit.max(Limits::DEFAULT.cascade)) * MAX_WIDTH;
        self.depth == self.depth_limit || self.step_count + queued_count as u64 > step_limit
    }

    /// Call this before taking the oldest of `queued_count` events.
    #[inline]
    pub fn begin_event(&mut self, queued_count: usize) {
        if self.generation_len == 0 {
            (self.generation_len, self.generation_depth) = (queued_count, self.max_depth);
        }
        self.generation_len = self.generation_len.saturating_sub(1);
        self.depth = self.generation_depth;
    }

    /// Call this before a deferred event is offered again. Only the limit on all steps bounds those.
    #[inline]
    pub fn restart_depth(&mut self) {
        (self.depth, self.max_depth) = (0, 0);
    }

    #[inline]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    pub fn count_step(&mut self, source: StateId) {
        #[cfg(feature = "alloc")]
        if self.trail.try_push(source).is_err() {
            self.trail[self.step_count as usize % TRAIL_LEN] = source;
        }
        self.step_count += 1;
        self.depth += 1;
        self.max_depth = self.max_depth.max(self.depth);
    }

    /// The causes of the steps from the previous step of the last one's state, or else of all recent steps.
    #[cfg(feature = "alloc")]
    pub fn find_last_cycle(&self) -> impl Iterator<Item = StateId> {
        let get_source = |step: u64| self.trail[step as usize % TRAIL_LEN];
        let recent = self.step_count.saturating_sub(TRAIL_LEN as u64)..self.step_count;
        let last = recent.end.saturating_sub(1);
        let start = (recent.start..last).rfind(|&step| get_source(step) == get_source(last));
        start.map_or(recent, |start| start..last).map(get_source)
    }
}
