//! Asking a machine why it would or would not switch.

use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::Machine;
use crate::chart::{Outline, Reason};
use crate::context::AsEvent;
use crate::engine::{explain_event, explain_tick};
use crate::error::Error;
use crate::observer::{EdgeResult, Record};
use crate::program::{Chart, ContextOf, EventOf};
use crate::runtime::{CallState, Status};

/// The edges that a machine would consider, in order, each with its result. It displays as a line for each.
///
/// ```
/// use core::time::Duration;
/// use hfsm_core::{Life, Machine, Own, Statechart, States};
///
/// let mut states = States::<Life, Own<i32>>::new();
/// states.add("Fight").when(|hp, _| *hp < 30, "Flee").label("wounded").after(Duration::from_secs(5), "Flee");
/// states.add("Flee");
///
/// let mut orc = Machine::new(states.chart(Statechart)?);
/// orc.tick(&mut 80, Duration::from_secs(2))?;
/// assert_eq!(
///     orc.explain(&80)?.to_string(),
///     "Fight -> Flee (when wounded): guard is false\nFight -> Flee (after 5s): due in 3s\n",
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Explanation<'a> {
    chart: &'a Outline,
    status: Status,
    results: Vec<(Reason, EdgeResult)>,
}

impl Explanation<'_> {
    /// Each edge with its result. A `check` hook or a parked request is listed if it is taken or vetoed.
    pub fn results(&self) -> &[(Reason, EdgeResult)] {
        &self.results
    }
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &(reason, result) in &self.results {
            writeln!(f, "{}", Record::Considered { reason, result }.explain(self.chart))?;
        }
        match self.status {
            _ if !self.results.is_empty() => Ok(()),
            Status::Running => writeln!(f, "no active state has an edge of this kind"),
            Status::Fresh => writeln!(f, "the machine has not started"),
            Status::Stopped => writeln!(f, "the machine has stopped"),
            Status::Finished => writeln!(f, "the machine has finished"),
        }
    }
}

debug_as_display!(Explanation<'_>);

/// Explaining. Only guards, vetoes and `check` hooks run, so nothing changes and no observer is told.
impl<D: Chart, O> Machine<D, O> {
    /// The conditions, timers and `always` edges of the active states, with the results that they have now.
    ///
    /// No time passes and no phase runs first. To see what real ticks decide, add an
    /// [`Explainer`](crate::Explainer) to the machine's observer.
    pub fn explain(&self, cx: &ContextOf<'_, D>) -> Result<Explanation<'_>, Error> {
        self.create_explanation(cx, None)
    }

    /// The event edges of the active states, with the results that [`send`](Self::send) would give them.
    pub fn explain_event(
        &self,
        cx: &ContextOf<'_, D>,
        event: impl AsEvent<EventOf<D>>,
    ) -> Result<Explanation<'_>, Error> {
        self.create_explanation(cx, Some(event.borrow()))
    }

    fn create_explanation(
        &self,
        cx: &ContextOf<'_, D>,
        event: Option<&EventOf<D>>,
    ) -> Result<Explanation<'_>, Error> {
        if self.is_poisoned() {
            return Err(Error::Poisoned);
        }
        let mut call =
            CallState { event: event.into(), ..CallState::new(self.clock, Duration::ZERO) };
        if self.header.has_parked() {
            call.pending.use_queues();
        }
        let results = match self.view(&call).filter(|_| self.status() == Status::Running) {
            None => Vec::new(),
            Some(view) if event.is_some() => explain_event(&view, cx)?,
            Some(view) => explain_tick(&view, cx)?,
        };
        Ok(Explanation { chart: self.outline(), status: self.status(), results })
    }
}
