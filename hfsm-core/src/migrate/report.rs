//! What a machine could not take along to another chart.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::{Error, Name};

/// What came of moving a machine to another chart. It prints as one line per item.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub struct Migration {
    /// What the new chart could not hold.
    pub lost: Vec<Loss>,
    /// The states that were entered to fill the gaps, in the order of entry.
    pub entered: Vec<Name>,
    /// The first error that a hook caused on the way. The machine has moved all the same.
    pub error: Option<Error>,
}

impl Migration {
    /// Whether the machine moved with nothing lost, nothing entered and no error.
    pub fn is_seamless(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Migration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lost.iter().try_for_each(|loss| writeln!(f, "{loss}"))?;
        self.entered
            .iter()
            .try_for_each(|state| writeln!(f, "`{state}` was entered by default"))?;
        self.error.iter().try_for_each(|error| writeln!(f, "error: {error}"))
    }
}

/// A part of a machine that a chart cannot hold.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Loss {
    /// The chart lacks this active or suspended state.
    #[error("the chart has no state `{0}`")]
    Removed(Name),
    /// This active or suspended state has another parent.
    #[error("`{0}` has another parent")]
    Moved(Name),
    /// This state's parent, or the push that had suspended it, is lost.
    #[error("`{0}` goes with the state around it or the push above it")]
    Stranded(Name),
    /// This state cannot be active along with the others, as when regions became plain siblings.
    #[error("`{0}` cannot be active along with the other states")]
    Illegal(Name),
    /// The push of this state is off the stack: one of its two ends is lost, or the stack is full.
    #[error("the push of `{0}` can no longer be popped")]
    Push(Name),
    /// What this parent's history remembered is gone, or its history state is.
    #[error("the history of `{0}` no longer fits")]
    History(Name),
    /// The chart lacks this previous state.
    #[error("the chart has no state `{0}` to revert to")]
    Previous(Name),
    /// The parked request for this state has lost its target or its refuser.
    #[error("the parked request for `{0}` has lost its target or the state that refused it")]
    Parked(Name),
    /// The machine had finished in this state, which is no longer a final child of the root.
    #[error("the machine finished in `{0}`, which is no longer a top-level final state")]
    Finish(Name),
    /// The lifecycle or the rule has no place for the phase that a state was due.
    #[error("`{state}` was due the phase `{phase}`, which the chart's rule does not give")]
    Phase {
        /// The state, which updates instead. If it had not had its first phase, it is dropped.
        state: Name,
        /// The name of the phase.
        phase: Name,
    },
    /// This state has a new `after_with` edge, whose delay is computed only on entry.
    #[error("`{0}` has a new computed delay, which cannot run until its next visit")]
    Timer(Name),
    /// A state has a timer that continues none of its old ones. It runs in the present visit, and
    /// `load` accepts this.
    #[error("`{state}` has the new timer `{timer}`")]
    TimerAdded {
        /// The state.
        state: Name,
        /// The edge, such as `after 5s [timeout] to Idle`.
        timer: String,
    },
    /// None of a state's timers continues this old one. `load` accepts this.
    #[error("`{state}` no longer has the timer `{timer}`")]
    TimerRemoved {
        /// The state.
        state: Name,
        /// The edge, as for [`TimerAdded`](Self::TimerAdded).
        timer: String,
    },
    /// A deferred, delayed or queued event of a save cannot be restored.
    #[error("a deferred, delayed or queued event does not fit: {reason}")]
    Event {
        /// What does not fit.
        reason: String,
    },
    /// The save holds events that its host had queued, which a machine has no room for.
    #[error(
        "the save holds queued events; load it with `StateMachine::load` in Bevy, or call `Save::split_queued_events` first"
    )]
    QueuedEvents,
    /// A later release added a field of this name to the save.
    #[error("this release does not know the save's extension `{0}`")]
    Extension(Name),
    /// The parameter of this state's behavior has changed, and the visit under way keeps the old one.
    #[error(
        "`{0}` keeps its old parameter until its next visit; implement `Behavior::retune` to apply it now"
    )]
    Parameter(Name),
    /// A state's data does not fit its behavior, which starts afresh.
    #[error("the data of `{state}` does not fit: {reason}")]
    Data {
        /// The state.
        state: Name,
        /// What does not fit.
        reason: String,
    },
}
