//! Watching a machine from outside.

mod edge_result;
#[cfg(feature = "alloc")]
mod explainer;

pub use edge_result::EdgeResult;
#[cfg(feature = "alloc")]
pub use explainer::Explainer;
#[cfg(feature = "alloc")]
pub(crate) use explainer::SelectionKind;

use core::fmt::{self, Debug, Display};
use core::time::Duration;

use crate::chart::{EdgeId, Outline, Reason, StateId};
use crate::error::Error;

/// Is told everything that a machine does, in order. Attach one with
/// [`Machine::observed_by`](crate::Machine::observed_by).
///
/// The observer is part of the machine's type, so a machine without one pays nothing. A pair of
/// observers is an observer.
pub trait Observer {
    /// Set this to `false` if you can do without the [`Call`](Record::Call) and
    /// [`Phase`](Record::Phase) records of ticks. They may then be left out, which lets built charts
    /// and crowds tick at full speed.
    const HEARS_TICKS: bool = true;

    /// Receives one record. `chart` turns its ids into names.
    fn observe(&mut self, chart: &Outline, record: Record<'_>);

    /// The [`Explainer`] that this observer contains, if any. It must be given every record, and the answer
    /// may change only at a [`Record::Call`]. It is not used unless [`HEARS_TICKS`](Self::HEARS_TICKS) is `true`.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn get_explainer(&mut self) -> Option<&mut Explainer> {
        None
    }
}

impl Observer for () {
    const HEARS_TICKS: bool = false;

    #[inline(always)]
    fn observe(&mut self, _: &Outline, _: Record<'_>) {}
}

impl<A: Observer, B: Observer> Observer for (A, B) {
    const HEARS_TICKS: bool = A::HEARS_TICKS || B::HEARS_TICKS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        self.0.observe(chart, record);
        self.1.observe(chart, record);
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn get_explainer(&mut self) -> Option<&mut Explainer> {
        self.0.get_explainer().or_else(|| self.1.get_explainer())
    }
}

/// One thing that a machine did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Record<'a> {
    /// The host called the machine. The records up to the next `Call` belong to this one.
    Call(Call<'a>),
    /// A state is about to get a phase.
    Phase {
        /// Who gets it.
        state: StateId,
        /// The name of the phase.
        phase: &'static str,
    },
    /// A state became active. Its first phase follows, at once or when the rule says.
    Entered(StateId),
    /// A state has had its exit phase.
    Exited(StateId),
    /// A push has suspended a state.
    Suspended(StateId),
    /// A pop has made a state active again.
    Resumed(StateId),
    /// A switch, push or pop begins; its exits and entries follow.
    Switch {
        /// The leaf that is left.
        from: StateId,
        /// The state that was named.
        to: StateId,
        /// Why.
        reason: Reason,
    },
    /// An edge is taken: after its exits, before its action and its entries.
    Took(EdgeId),
    /// A state refused to be left.
    Vetoed {
        /// Who refused.
        by: StateId,
        /// The state that was named.
        to: StateId,
        /// What wanted the switch.
        reason: Reason,
    },
    /// A request was outranked, or the state that made or refused it has exited.
    Dropped {
        /// The state whose hook asked, or that had refused a parked request.
        from: StateId,
        /// The state that was named; `None` for a pop or a revert.
        to: Option<StateId>,
    },
    /// The result of an edge in the selection that has just ended. It is reported only if the machine's
    /// observer contains an `Explainer`.
    Considered {
        /// The edge, or a `check` hook or a request that was taken or vetoed.
        reason: Reason,
        /// Why it was or was not taken.
        result: EdgeResult,
    },
    /// An event that a hook raised is about to be offered to the active states.
    Raised(&'a dyn Debug),
    /// No edge took this event.
    Ignored(&'a dyn Debug),
    /// The call is about to return this error.
    Failed(&'a Error),
}

impl Record<'_> {
    /// This record in a few words, such as `Idle -> Move (when holds_w)`.
    pub fn explain(self, chart: &Outline) -> impl Display {
        let name = |state| chart.name(state);
        fmt::from_fn(move |f| match self {
            Self::Call(call) => write!(f, "{call}"),
            Self::Phase { state, phase } => write!(f, "{}.{phase}", name(state)),
            Self::Entered(state) => write!(f, "{} entered", name(state)),
            Self::Exited(state) => write!(f, "{} exited", name(state)),
            Self::Suspended(state) => write!(f, "{} suspended", name(state)),
            Self::Resumed(state) => write!(f, "{} resumed", name(state)),
            Self::Switch { from, to, reason } => {
                write!(f, "{} -> {} ({})", name(from), name(to), chart.explain(reason))
            }
            Self::Took(edge) => {
                let (source, why) = (chart.edge(edge).source(), chart.explain(Reason::Edge(edge)));
                write!(f, "{} acts ({why})", name(source))
            }
            Self::Vetoed { by, to, reason } => {
                write!(f, "{} vetoes {} ({})", name(by), name(to), chart.explain(reason))
            }
            Self::Dropped { from, to: Some(to) } => {
                write!(f, "request for {} dropped at {}", name(to), name(from))
            }
            Self::Dropped { from, to: None } => {
                write!(f, "request to go back dropped at {}", name(from))
            }
            Self::Considered { reason, result } => {
                let candidate = edge_result::describe_candidate(chart, reason);
                write!(f, "{candidate}: {}", result.explain(chart))
            }
            Self::Raised(event) => write!(f, "{event:?} raised"),
            Self::Ignored(event) => write!(f, "{event:?} ignored"),
            Self::Failed(error) => write!(f, "error: {error}"),
        })
    }
}

/// A call from the host.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Call<'a> {
    /// [`Machine::start`](crate::Machine::start).
    Start,
    /// [`Machine::tick`](crate::Machine::tick), with its `dt`.
    Tick(Duration),
    /// [`Machine::advance`](crate::Machine::advance), with its `dt`.
    Advance(Duration),
    /// [`Machine::trigger`](crate::Machine::trigger), with the name of the phase.
    Trigger(&'static str),
    /// [`Machine::send`](crate::Machine::send), with the event.
    Send(&'a dyn Debug),
    /// [`Machine::switch`](crate::Machine::switch) or one of its kin, such as `push` and `revert`.
    Switch,
    /// [`Machine::stop`](crate::Machine::stop).
    Stop,
    /// [`Machine::migrate`](crate::Machine::migrate). Exits come with the old chart, and whatever
    /// follows them with the new one.
    Migrate,
}

impl Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("start"),
            Self::Tick(_) => f.write_str("tick"),
            Self::Advance(dt) => write!(f, "advance {dt:?}"),
            Self::Trigger(phase) => write!(f, "trigger {phase}"),
            Self::Send(event) => write!(f, "send {event:?}"),
            Self::Switch => f.write_str("switch"),
            Self::Stop => f.write_str("stop"),
            Self::Migrate => f.write_str("migrate"),
        }
    }
}
