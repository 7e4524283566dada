//! The inputs that an exploration tries in each situation.

use alloc::rc::Rc;
use alloc::string::{String, ToString};
use core::fmt;
use core::time::Duration;

use super::{Explorable, ValueOf};
use crate::tools::scenario::begin_wait;
use crate::{Chart, Error, EventOf, Lifecycle, TestMachine};

/// One input of an [`Explorer`](super::Explorer). It displays as its name, such as `send Jump`.
#[non_exhaustive]
pub enum Input<D: Chart> {
    /// Sends this event.
    Send(Rc<EventOf<D>>),
    /// Ticks by this `dt`.
    Tick(Duration),
    /// Ticks by the time until the next timer is due.
    WaitForTimer,
    /// Triggers this phase with this `dt`.
    Trigger(D::Life, Duration),
    /// The [change](super::Explorer::change) or [call](super::Explorer::call) with this name.
    Named(String),
}

impl<D: Chart> Clone for Input<D> {
    fn clone(&self) -> Self {
        match self {
            Self::Send(event) => Self::Send(Rc::clone(event)),
            Self::Tick(dt) => Self::Tick(*dt),
            Self::WaitForTimer => Self::WaitForTimer,
            Self::Trigger(phase, dt) => Self::Trigger(*phase, *dt),
            Self::Named(name) => Self::Named(name.clone()),
        }
    }
}

impl<D: Chart> fmt::Display for Input<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Send(event) => write!(f, "send {event:?}"),
            Self::Tick(dt) => write!(f, "tick {dt:?}"),
            Self::WaitForTimer => f.write_str("wait for timer"),
            Self::Trigger(phase, dt) => write!(f, "trigger {} {dt:?}", phase.name()),
            Self::Named(name) => f.write_str(name),
        }
    }
}

impl<D: Chart> fmt::Debug for Input<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(super) type Closure<D> = Rc<dyn Fn(&mut TestMachine<D>, &mut ValueOf<D>) -> Result<(), Error>>;

/// An input with what it takes to apply it.
pub(super) struct BoundInput<D: Chart<Context: Explorable>> {
    pub input: Input<D>,
    pub name: String,
    /// Set for [`Input::Named`].
    closure: Option<Closure<D>>,
}

impl<D: Chart<Context: Explorable>> BoundInput<D> {
    pub fn new(input: Input<D>, closure: Option<Closure<D>>) -> Self {
        Self { name: input.to_string(), input, closure }
    }

    /// Returns `false` if the situation is certainly unchanged: after an event that was only ignored, or
    /// a wait without a running timer.
    #[inline]
    pub fn apply(
        &self,
        machine: &mut TestMachine<D>,
        context: &mut ValueOf<D>,
    ) -> Result<bool, Error> {
        let result = match &self.input {
            Input::Send(event) => {
                // A call can change these two without a record.
                let had_pending_work =
                    machine.header.has_pending_entries() || machine.header.has_postponed();
                let is_handled = D::Context::lend(context, |cx| machine.send(cx, &**event))?;
                return Ok(is_handled || had_pending_work || machine.observer().0.has_activity());
            }
            Input::Tick(_) | Input::WaitForTimer => {
                let dt =
                    if let Input::Tick(dt) = self.input { Some(dt) } else { begin_wait(machine) };
                let Some(dt) = dt else { return Ok(false) };
                D::Context::lend(context, |cx| machine.tick(cx, dt))
            }
            Input::Trigger(phase, dt) => {
                D::Context::lend(context, |cx| machine.trigger(cx, *phase, *dt))
            }
            Input::Named(name) => {
                machine.observer_mut().0.note(name);
                self.closure.as_ref().map_or(Ok(()), |closure| closure(machine, context))
            }
        };
        result.map(|()| true)
    }

    pub fn is_tick(&self) -> bool {
        matches!(self.input, Input::Tick(_) | Input::WaitForTimer)
    }
}
