//! The next timer to fire in a machine with many, from a heap that lasts for one tick or `advance`.

use super::Interpreter;
use super::select::Stage;
use super::timer::{DueTimer, get_due_timer};
use crate::chart::{EdgeId, StateId};
use crate::observer::Observer;
use crate::program::Program;
use crate::runtime::{TimerHeap, TimerKey, View};

/// A machine has a word for each region and each active timer. Below this many, searching all of them
/// for each timer that fires is about as fast as a heap, and needs no memory.
const MIN_WORD_COUNT: u32 = 48;

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn uses_timer_heap(&self) -> bool {
        may_use!(P, TIMERS) && self.outline().shape.word_count >= MIN_WORD_COUNT
    }

    /// The first due timer of the active states, except the timeouts up to `last_refused`.
    #[inline(never)]
    pub(super) fn find_first_in_heap(
        &mut self,
        last_refused: Option<DueTimer>,
    ) -> Option<DueTimer> {
        // A view borrows the queues, so the heap is taken out of them.
        let mut heap = core::mem::replace(self.runtime.queues.timer_heap_mut(), TimerHeap::CLOSED);
        let first = update_heap(&self.view(), &mut heap, last_refused);
        *self.runtime.queues.timer_heap_mut() = heap;
        first
    }
}

/// Adds the timers of the states that are new to `heap`, removes outdated keys, and returns the first timer.
fn update_heap<P: Program>(
    view: &View<'_, P>,
    heap: &mut TimerHeap,
    last_refused: Option<DueTimer>,
) -> Option<DueTimer> {
    let configuration = view.configuration();
    let add_timers = |heap: &mut TimerHeap, state: StateId| {
        for edge in view.outline().node(state).timer_range().map(EdgeId) {
            if let Some(timer) = get_due_timer(view, state, edge, last_refused) {
                heap.push(create_key(timer, edge));
            }
        }
    };
    if heap.open() {
        configuration.active_states().for_each(|state| add_timers(heap, state));
    }
    while let Some(domain) = heap.take_changed_domain() {
        configuration.active_states_in(domain).for_each(|state| add_timers(heap, state));
    }
    loop {
        let key @ TimerKey { state, edge, .. } = heap.first()?;
        let timer = configuration
            .is_active(state)
            .then(|| get_due_timer(view, state, edge, last_refused))
            .flatten();
        let current_key = timer.map(|timer| create_key(timer, edge));
        if current_key == Some(key) {
            return timer;
        }
        // An `every` that has fired may be due again.
        heap.remove_first();
        current_key.into_iter().for_each(|key| heap.push(key));
    }
}

fn create_key(DueTimer { lateness, stage, state, .. }: DueTimer, edge: EdgeId) -> TimerKey {
    TimerKey { lateness, is_timeout: stage == Stage::Timeouts, state, edge }
}
