//! A machine's records as events of the `tracing` crate.

use tracing::{debug, error, info, trace};

use crate::{Observer, Outline, Record};

/// Emits each record as a `tracing` event with the target `hfsm`.
///
/// | Level | Records |
/// |---|---|
/// | `ERROR` | A call that fails |
/// | `INFO` | Switches, with the fields `from`, `to` and `reason` |
/// | `DEBUG` | Entries, exits, vetoes, dropped requests, raised and ignored events, action-only edges |
/// | `TRACE` | Calls, phases, and the results of an [`Explainer`](crate::Explainer) |
///
/// To tell agents apart, call each one's machine inside a span of your own.
#[derive(Clone, Copy, Default, Debug)]
pub struct Tracing;

impl Observer for Tracing {
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        let text = record.explain(chart);
        match record {
            Record::Failed(error) => error!(target: "hfsm", "{error}"),
            Record::Switch { from, to, reason } => info!(
                target: "hfsm",
                from = chart.name(from).as_str(),
                to = chart.name(to).as_str(),
                reason = %chart.explain(reason),
                "switch"
            ),
            Record::Call(_) | Record::Phase { .. } | Record::Considered { .. } => {
                trace!(target: "hfsm", "{text}")
            }
            // The switch has named this edge already.
            Record::Took(edge) if !chart.edge(edge).only_acts() => {}
            _ => debug!(target: "hfsm", "{text}"),
        }
    }
}
