//! Describes a situation in one line, with everything that distinguishes it from others.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use super::precision::SearchPrecision;
use super::replay::Situation;
use super::{Explorable, Explorer};
use crate::EventOf;
use crate::chart::CountdownKind;
use crate::compare::{Part, PartVisitor, visit_parts};
use crate::runtime::{Progress, to_nanos};
use crate::{Chart, Definition, EdgeId, Lifecycle, Reason, StateId, Status, Trigger};

/// Returns a text such as `Heating+Fan [Heating after 3s: 1s left] | Oven { is_open: false }`.
pub(super) fn describe_situation<D: Chart<Context: Explorable>, O>(
    explorer: &Explorer<D>,
    precision: &SearchPrecision<D>,
    situation: &Situation<D, O>,
) -> String {
    let label = Label::new(explorer, precision, situation);
    label.machine + &label.context
}

/// The two halves of a description. Labels sort by their leaves in document order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label {
    leaves: Vec<StateId>,
    pub machine: String,
    /// With its separator; empty for `()`.
    pub context: String,
}

impl Label {
    pub fn new<D: Chart<Context: Explorable>, O>(
        explorer: &Explorer<D>,
        precision: &SearchPrecision<D>,
        situation: &Situation<D, O>,
    ) -> Self {
        let mut describer = Describer { explorer, leaves: Vec::new(), details: Vec::new() };
        visit_parts(&situation.machine, precision, &mut describer);
        let Describer { leaves, details, .. } = describer;
        let names = leaves.iter().map(|&leaf| explorer.chart.outline().name(leaf).as_str());
        let mut machine = Vec::from_iter(names).join("+");
        if !details.is_empty() {
            machine = format!("{machine} [{}]", details.join("; ")).trim_start().to_string();
        }
        let context = explorer.context_view.format(&situation.context);
        let context = if context == "()" { String::new() } else { format!(" | {context}") };
        Self { leaves, machine, context }
    }
}

struct Describer<'a, D: Chart<Context: Explorable>> {
    explorer: &'a Explorer<D>,
    leaves: Vec<StateId>,
    details: Vec<String>,
}

impl<D: Chart<Context: Explorable>> PartVisitor for Describer<'_, D> {
    fn visit(&mut self, part: Part<'_>) {
        match part {
            Part::Leaf(leaf) => self.leaves.push(leaf),
            _ => self.details.extend(self.describe_part(part)),
        }
    }
}

impl<D: Chart<Context: Explorable>> Describer<'_, D> {
    /// Returns `None` for a part that has its usual value.
    fn describe_part(&self, part: Part<'_>) -> Option<String> {
        let outline = self.explorer.chart.outline();
        let name = |state| outline.name(state);
        Some(match part {
            Part::Header { status: Status::Running, .. } | Part::Leaf(_) => return None,
            Part::Header { status, .. } => status.to_string().to_lowercase(),
            Part::Pushed(state) => format!("{} pushed", name(state)),
            Part::Suspended(state) => format!("{} suspended", name(state)),
            Part::Age { state, nanos } => {
                format!(
                    "{} age {}{:?}",
                    name(state),
                    if nanos < 0 { "-" } else { "" },
                    to_span(nanos)
                )
            }
            Part::Phase { state, progress: Progress { phase, is_entry_pending, tick_count } } => {
                match (D::Life::ALL[usize::from(phase)], tick_count) {
                    (phase, _) if is_entry_pending => {
                        format!("{}.{} pending", name(state), phase.name())
                    }
                    (phase, 0) if phase == D::Life::UPDATE => return None,
                    (phase, _) => {
                        format!("{}.{} #{}", name(state), phase.name(), u64::from(tick_count) + 1)
                    }
                }
            }
            Part::Timer { edge, remaining } => self.describe_timer(edge, remaining)?,
            Part::Delay { edge, nanos } => {
                format!("{} = {:?}", self.name_timer(edge), to_span(nanos))
            }
            Part::Countdown { countdown, time_left } => {
                let subject = countdown.edge.map_or_else(
                    || name(countdown.state).to_string(),
                    |edge| self.name_timer(edge),
                );
                match (countdown.kind, Duration::from_nanos(time_left)) {
                    (CountdownKind::Cooldown, left) => {
                        format!("{subject}: cools down for {left:?}")
                    }
                    (CountdownKind::Hold, left) => format!("{subject}: {left:?} left"),
                    (CountdownKind::Latch, _) => format!("{subject}: received"),
                }
            }
            Part::Data { state, value } => {
                let text = self.explorer.data_formatters.iter().find_map(|format| format(value));
                format!("{} = {}", name(state), text.filter(|text| text != "()")?)
            }
            Part::History { parent, restored } => {
                format!("{} history {}", name(parent), name(restored))
            }
            Part::Previous { lane: None, state } => format!("previous {}", name(state)),
            Part::Previous { lane: Some(lane), state } => {
                format!("previous {} in region {lane}", name(state))
            }
            Part::Postponed(postponed) => {
                let event = postponed.event.downcast_ref::<EventOf<D>>()?;
                let kind = if postponed.is_delayed { "delayed" } else { "deferred" };
                let remaining = postponed
                    .get_remaining()
                    .map_or_default(|remaining| format!(" for {remaining:?}"));
                format!("{event:?} {kind}{remaining}")
            }
            Part::Parked(parked) => {
                format!("{} parked by {}", name(parked.target), name(parked.vetoed_by))
            }
        })
    }

    /// Returns `None` for a timer that has its whole constant delay left.
    fn describe_timer(&self, edge: EdgeId, remaining: Option<i64>) -> Option<String> {
        let timer = self.name_timer(edge);
        let Some(remaining) = remaining else { return Some(format!("{timer}: disarmed")) };
        let amount = match self.explorer.chart.outline().edge(edge).trigger() {
            Trigger::After(delay) | Trigger::Every(delay)
                if to_nanos(delay) as i64 == remaining =>
            {
                return None;
            }
            Trigger::AfterTicks(tick_count) if i64::from(tick_count) == remaining => return None,
            Trigger::AfterTicks(_) => remaining.unsigned_abs().to_string(),
            _ => format!("{:?}", to_span(remaining)),
        };
        Some(match remaining {
            0 => format!("{timer}: due"),
            ..0 => format!("{timer}: {amount} overdue"),
            1.. => format!("{timer}: {amount} left"),
        })
    }

    fn name_timer(&self, edge: EdgeId) -> String {
        let outline = self.explorer.chart.outline();
        format!(
            "{} {}",
            outline.name(outline.edge(edge).source()),
            outline.explain(Reason::Edge(edge))
        )
    }
}

fn to_span(nanos: i64) -> Duration {
    Duration::from_nanos(nanos.unsigned_abs())
}
