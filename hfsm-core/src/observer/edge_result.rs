//! The result of one edge in one selection.

use core::fmt::{self, Display};
use core::time::Duration;

use crate::chart::{Outline, Reason, StateId};

/// Why an edge was or was not taken.
///
/// It converts into its name in snake case, such as `"guard_false"`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum EdgeResult {
    /// The edge was taken.
    Taken,
    /// The event does not match the edge's pattern.
    PatternMismatch,
    /// The edge's condition or one of its guards returned `false`.
    GuardFalse,
    /// The edge's `cooldown` ends after this time.
    CoolingDown(Duration),
    /// The condition holds, and its `held_for` ends after this time.
    Holding(Duration),
    /// This state refused to be left.
    Vetoed(StateId),
    /// The condition holds, but its target is active or suspended.
    Stay,
    /// This came first, or won a conflict between regions. The edge's guard may not have been evaluated.
    Outranked(Reason),
    /// This is a stay, which suppresses the state's other conditions.
    Hidden(Reason),
    /// The timer is due after this time.
    DueIn(Duration),
    /// The timer is due after this many ticks.
    DueInTicks(u64),
    /// The timer, or the edge of a `wait_for`, has fired already in this visit.
    Expired,
    /// The edge's state has not had its first phase, so `Machine::explain` cannot ask it.
    EntryPending,
    /// The edge was selected, but its transition ended in the call's error.
    Failed,
}

impl EdgeResult {
    /// This result in a few words, such as `vetoed by Strike`.
    pub fn explain(self, chart: &Outline) -> impl Display {
        fmt::from_fn(move |f| match self {
            Self::Taken => f.write_str("taken"),
            Self::PatternMismatch => f.write_str("pattern does not match"),
            Self::GuardFalse => f.write_str("guard is false"),
            Self::CoolingDown(delay) => write!(f, "cools down for {:?}", round_to_millis(delay)),
            Self::Holding(delay) => write!(f, "must hold for {:?} more", round_to_millis(delay)),
            Self::Vetoed(state) => write!(f, "vetoed by {}", chart.name(state)),
            Self::Stay => f.write_str("stays, as its target is active"),
            Self::Outranked(by) => write!(f, "outranked by {}", describe_candidate(chart, by)),
            Self::Hidden(Reason::Request(state)) => {
                write!(f, "hidden by a request of {} that stays", chart.name(state))
            }
            Self::Hidden(by) => write!(f, "hidden by {}", describe_candidate(chart, by)),
            Self::DueIn(delay) => write!(f, "due in {:?}", round_to_millis(delay)),
            Self::DueInTicks(1) => f.write_str("due in 1 tick"),
            Self::DueInTicks(tick_count) => write!(f, "due in {tick_count} ticks"),
            Self::Expired => f.write_str("has fired already"),
            Self::EntryPending => f.write_str("waits for the first phase of its state"),
            Self::Failed => f.write_str("failed"),
        })
    }
}

/// Rounds `delay` to whole milliseconds, unless it is shorter than one.
fn round_to_millis(delay: Duration) -> Duration {
    if delay < Duration::from_millis(1) {
        return delay;
    }
    let millis = (delay.subsec_micros() + 500) / 1000;
    Duration::from_secs(delay.as_secs()).saturating_add(Duration::from_millis(millis.into()))
}

/// `reason` with the ends of its edge, if it has one, as in `Patrol -> Chase (when sees_player)`.
pub(super) fn describe_candidate(chart: &Outline, reason: Reason) -> impl Display {
    fmt::from_fn(move |f| {
        let Reason::Edge(edge) = reason else { return chart.explain(reason).fmt(f) };
        write!(f, "{}", chart.name(chart.edge(edge).source()))?;
        for (index, &target) in chart.targets(edge).iter().enumerate() {
            write!(f, "{}{}", if index == 0 { " -> " } else { ", " }, chart.name(target))?;
        }
        write!(f, " ({})", chart.explain(reason))
    })
}
