//! The steps of a sequence, as the builder's user declares them.

use alloc::sync::Arc;
use core::time::Duration;

use super::{State, To};
use crate::chart::compute_repeat_duration;
use crate::{Context, HookResult, Lifecycle, Step};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum StepKind {
    Run,
    Wait,
    Repeat { count: u32, interval: Duration },
    WaitUntil,
    WaitFor,
    End,
}

/// Steps. A state with steps is a *sequence*: it takes them in order, and is then
/// [done](Self::on_done). They are its children, so it can have no others.
///
/// ```
/// # use core::time::Duration;
/// # use hfsm_core::{Life, Machine, Own, Statechart, States};
/// let mut states = States::<Life, Own<u32>>::new();
/// states.add("Volley")
///     .wait(Duration::from_millis(500))
///     .repeat(3, Duration::from_millis(200), |shots, _| *shots += 1)
///     .on_done("Idle");
/// states.add("Idle");
///
/// let (mut archer, mut shots) = (Machine::new(states.chart(Statechart)?), 0);
/// archer.tick(&mut shots, Duration::from_secs(60))?;
/// assert!(shots == 3 && archer.is_in("Idle"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl<L: Lifecycle, C: Context> State<L, C> {
    /// Adds a step that runs `action` and takes no time.
    pub fn run<R: HookResult<C::Event>>(
        &mut self,
        action: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_step(StepKind::Run).on(L::ENTER, action);
        self
    }

    /// Adds a step that lasts for `duration`.
    pub fn wait(&mut self, duration: Duration) -> &mut Self {
        self.add_step(StepKind::Wait).after(duration, To::STAY);
        self
    }

    /// Adds a step that runs `action` at once and then at each `interval`, `count` times in all. The
    /// next step follows the last run at once.
    pub fn repeat<R: HookResult<C::Event>>(
        &mut self,
        count: u32,
        interval: Duration,
        action: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        let first = Arc::new(action);
        let action = Arc::clone(&first);
        (self
            .add_step(StepKind::Repeat { count, interval })
            .on(L::ENTER, move |cx, step| first(cx, step)))
        // Lowering reports an interval of zero, for the sequence and not for its child.
        .every(interval.max(Duration::from_nanos(1)), move |cx, step| action(cx, step))
        .after(compute_repeat_duration(count, interval), To::STAY);
        self
    }

    /// Adds a step that ends as soon as `condition` holds, which may be at once.
    pub fn wait_until(
        &mut self,
        condition: impl Fn(&C::Of<'_>, &Step<'_, C::Event>) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_step(StepKind::WaitUntil).always(To::STAY).guard(condition);
        self
    }

    /// Adds a step that ends on an event that equals `event`. That event may also come earlier in the
    /// sequence, and the step then ends at once.
    pub fn wait_for(&mut self, event: C::Event) -> &mut Self
    where
        C::Event: PartialEq,
    {
        self.add_step(StepKind::WaitFor).on_event(event, To::STAY);
        self
    }

    /// [`wait_for`](Self::wait_for) any event that `pattern` accepts.
    #[track_caller]
    pub fn wait_for_match(
        &mut self,
        pattern: impl Fn(&C::Event) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_step(StepKind::WaitFor).on_match(pattern, To::STAY);
        self
    }

    /// Names the condition or the event of the last step in traces and diagrams.
    #[cfg(feature = "toml")]
    pub(crate) fn label_last_step(&mut self, label: crate::Name) {
        if let Some(edge) = self.steps.last_mut().and_then(|(_, step)| step.edges.last_mut()) {
            (edge.label, edge.location) = (label, None);
        }
    }

    /// Returns the step as a state. Lowering names it, and points its last edge at the next.
    fn add_step(&mut self, kind: StepKind) -> &mut Self {
        &mut self.steps.push_mut((kind, Self::new(""))).1
    }
}
