//! Hooks that are known only at run time, joined into lists in which each calls the next.
//!
//! That is one jump for each hook, where a loop takes three. A crowd exchanges the two loops, and runs
//! each link on many machines before the next.

use alloc::boxed::Box;
use core::time::Duration;

use super::{Answer, ContextIn, Program};
use crate::runtime::{
    CallState, Clock, EventIn, Header, Pending, QueuesIn, Runtime, TransitionInfo, Word,
};

/// One hook, and the rest of its list.
pub(crate) trait Link<P: Program>: Send + Sync {
    /// Runs this hook and those after it, until one has an answer.
    fn run(
        &self,
        runtime: &mut Runtime<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<Answer>;

    /// Runs only this hook on each of `rows`, until one has an answer or has queued something.
    /// `contexts` are by row.
    fn run_batch(
        &self,
        batch: Batch<'_, P>,
        rows: &[u16],
        contexts: &mut [&mut ContextIn<'_, P>],
    ) -> Option<Interruption>;

    fn get_next(&self) -> Option<&dyn Link<P>>;
}

pub(crate) type HookList<P> = Option<Box<dyn Link<P>>>;

/// What a tick or an event calls in one leaf, if it causes no transition.
pub struct LeafProgram<P: Program> {
    /// The update hooks of the leaf's lane, parent first.
    pub(crate) updates: HookList<P>,
    /// The timers, conditions and `check` hooks of that lane, in the order of selection.
    pub(crate) tick_probes: HookList<P>,
    /// The event edges of the leaf's path, deepest state first.
    pub(crate) event_probes: HookList<P>,
}

/// The columns of machines that have no stack and no parked request, and the call that they share.
pub(crate) struct Batch<'a, P: Program> {
    pub program: &'a P,
    pub headers: &'a mut [Header],
    pub words: &'a mut [Word],
    /// One for each row, or one for all if the chart has no data.
    pub data: &'a mut [P::Data],
    pub queues: &'a mut QueuesIn<P>,
    pub clock: Clock,
    pub dt: Duration,
    pub event: Option<&'a EventIn<P>>,
    /// The row whose hook is running, for the case that it panics.
    pub current_row: &'a mut usize,
}

/// Why a batch has stopped at the row with the index `offset`.
pub(crate) struct Interruption {
    pub offset: usize,
    pub answer: Option<Answer>,
    pub pending: Pending,
}

/// `hook`, and then `next`. The hook is inlined into its link, so one that ignores its step does not pay
/// for it.
pub(crate) fn create_link<P, F>(hook: F, next: HookList<P>) -> HookList<P>
where
    P: Program<Words = [Word]>,
    F: Fn(
            &mut Runtime<'_, P>,
            Option<&TransitionInfo<'_>>,
            &mut ContextIn<'_, P>,
        ) -> Option<Answer>
        + Send
        + Sync
        + 'static,
{
    Some(Box::new(HookLink { hook, next }))
}

struct HookLink<P: Program, F> {
    hook: F,
    next: HookList<P>,
}

impl<P, F> Link<P> for HookLink<P, F>
where
    P: Program<Words = [Word]>,
    F: Fn(
            &mut Runtime<'_, P>,
            Option<&TransitionInfo<'_>>,
            &mut ContextIn<'_, P>,
        ) -> Option<Answer>
        + Send
        + Sync,
{
    fn run(
        &self,
        runtime: &mut Runtime<'_, P>,
        transition: Option<&TransitionInfo<'_>>,
        cx: &mut ContextIn<'_, P>,
    ) -> Option<Answer> {
        match ((self.hook)(runtime, transition, cx), &self.next) {
            (None, Some(next)) => next.run(runtime, transition, cx),
            (answer, _) => answer,
        }
    }

    fn run_batch(
        &self,
        batch: Batch<'_, P>,
        rows: &[u16],
        contexts: &mut [&mut ContextIn<'_, P>],
    ) -> Option<Interruption> {
        let Batch { program, headers, words, data, queues, clock, dt, event, current_row } = batch;
        let stride = program.outline().shape.word_count as usize;
        let last_data = data.len().checked_sub(1).expect("a block with rows has data");
        let mut spare_header = Header::FRESH;
        for (offset, row) in rows.iter().map(|&row| usize::from(row)).enumerate() {
            *current_row = row;
            // None of these lookups can panic, so the compiler removes those that the hook does not need.
            let mut runtime = Runtime {
                program,
                header: headers.get_mut(row).unwrap_or(&mut spare_header),
                words: words.get_mut(row * stride..(row + 1) * stride).unwrap_or_default(),
                data: &mut data[row.min(last_data)],
                queues,
                call: CallState { event: event.into(), ..CallState::new(clock, dt) },
            };
            let (answer, pending) =
                ((self.hook)(&mut runtime, None, contexts[row]), runtime.call.pending);
            if answer.is_some() || !pending.is_empty() {
                return Some(Interruption { offset, answer, pending });
            }
        }
        None
    }

    fn get_next(&self) -> Option<&dyn Link<P>> {
        self.next.as_deref()
    }
}

/// Runs the hooks of `list` until one has an answer.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn run_hooks<P: Program>(
    list: &HookList<P>,
    runtime: &mut Runtime<'_, P>,
    transition: Option<&TransitionInfo<'_>>,
    cx: &mut ContextIn<'_, P>,
) -> Option<Answer> {
    list.as_ref()?.run(runtime, transition, cx)
}
