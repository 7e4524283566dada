//! Turns what the engine does during a selection into a result for each edge.
//!
//! Nothing here decides which edge is asked when. The engine lists the edges of the active states, and
//! then reports each evaluation, veto and transition as it happens. An edge that it never reached gets
//! its result from those that it did.

use alloc::vec::Vec;

use super::{EdgeResult, Observer, Record};
use crate::chart::{Class, EdgeId, Effect, Outline, Reason, StateId, Trigger};

/// Makes a machine tell its other observers why each edge was or was not taken.
///
/// Pair it with them. They then receive a [`Record::Considered`] for each edge of the active states,
/// after the selection of a tick, an event, a done notice or the `always` edges. It evaluates no guard
/// for the sake of an explanation, only the patterns of events.
///
/// ```
/// use hfsm_core::{Explainer, Life, Machine, Own, Statechart, States, Trace};
///
/// let mut states = States::<Life, Own<bool, &str>>::new();
/// states.add("Shut").on_event("push", "Open").guard(|is_unlocked, _| *is_unlocked);
/// states.add("Open");
///
/// let mut door = Machine::new(states.chart(Statechart)?).observed_by((Explainer::new(), Trace::new()));
/// door.send(&mut false, "push")?;
/// assert!(door.observer().1.to_string().contains(r#"Shut -> Open (on "push"): guard is false"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default, Debug)]
pub struct Explainer {
    tick: Selection,
    /// A microstep can run inside the selection of a tick, between two timers.
    microstep: Selection,
    latest_switch: Option<Reason>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SelectionKind {
    Tick,
    Microstep,
}

#[derive(Clone, Default, Debug)]
struct Selection {
    is_open: bool,
    /// The first `reached_count` are in the order in which the engine reached them.
    rows: Vec<Row>,
    reached_count: usize,
    /// Each switch, with the leaf that it left.
    switches: Vec<(Reason, StateId)>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    reason: Reason,
    result: Option<EdgeResult>,
    is_enabled: bool,
    /// The selection has gone past the edge's source.
    is_passed: bool,
    /// The switch that has exited or suspended the edge's source.
    exited_by: Option<Reason>,
}

impl Explainer {
    /// An explainer for one machine.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn is_open(&self, kind: SelectionKind) -> bool {
        if kind == SelectionKind::Tick { self.tick.is_open } else { self.microstep.is_open }
    }

    /// Opens a selection among `edges`, each with its result if that does not depend on the selection.
    pub(crate) fn open(
        &mut self,
        kind: SelectionKind,
        edges: impl Iterator<Item = (EdgeId, Option<EdgeResult>)>,
    ) {
        let selection = self.get_selection(kind);
        (selection.is_open, selection.reached_count) = (true, 0);
        selection.switches.clear();
        selection.rows.clear();
        selection
            .rows
            .extend(edges.map(|(edge, result)| Row { result, ..Row::new(Reason::Edge(edge)) }));
    }

    /// Closes the selection, and returns its results.
    pub(crate) fn close(
        &mut self,
        kind: SelectionKind,
        chart: &Outline,
    ) -> impl Iterator<Item = (Reason, EdgeResult)> {
        let selection = self.get_selection(kind);
        let row_count =
            if core::mem::take(&mut selection.is_open) { selection.rows.len() } else { 0 };
        let selection = &*selection;
        selection.rows[..row_count].iter().map(move |row| {
            (row.reason, row.result.unwrap_or_else(|| selection.infer_result(row, chart)))
        })
    }

    /// Records the result of `reason` in the innermost open selection.
    pub(crate) fn set_result(&mut self, reason: Reason, result: EdgeResult) {
        if let Some(row) = self.reach(reason)
            // A timer can fire and then be refused within one tick.
            && !matches!(row.result, Some(EdgeResult::Taken | EdgeResult::PatternMismatch))
        {
            row.result = Some(result);
        }
    }

    /// Records that the pattern and the guards of `edge` hold.
    pub(crate) fn set_enabled(&mut self, edge: EdgeId) {
        if let Some(row) = self.reach(Reason::Edge(edge)) {
            row.is_enabled = true;
        }
    }

    /// Records that the selection has passed `state` without finding a candidate.
    pub(crate) fn pass_state(&mut self, state: StateId, chart: &Outline) {
        if let Some(selection) = self.get_innermost() {
            for edge in chart.edges_from(state) {
                if let Some(row) = selection.reach_listed(Reason::Edge(edge)) {
                    row.is_passed = true;
                }
            }
        }
    }

    fn reach(&mut self, reason: Reason) -> Option<&mut Row> {
        let selection = self.get_innermost()?;
        // A `check` hook, a request, or a timer of a state that entered during the tick.
        if selection.rows.iter().all(|row| row.reason != reason) {
            selection.rows.push(Row::new(reason));
        }
        selection.reach_listed(reason)
    }

    fn get_selection(&mut self, kind: SelectionKind) -> &mut Selection {
        if kind == SelectionKind::Tick { &mut self.tick } else { &mut self.microstep }
    }

    fn get_innermost(&mut self) -> Option<&mut Selection> {
        [&mut self.microstep, &mut self.tick].into_iter().find(|selection| selection.is_open)
    }
}

impl Row {
    fn new(reason: Reason) -> Self {
        Self { reason, result: None, is_enabled: false, is_passed: false, exited_by: None }
    }

    fn get_edge(&self) -> Option<EdgeId> {
        if let Reason::Edge(edge) = self.reason { Some(edge) } else { None }
    }
}

impl Selection {
    /// Appends the row of `reason` to those that have been reached, unless it is among them.
    fn reach_listed(&mut self, reason: Reason) -> Option<&mut Row> {
        let index = self.rows.iter().position(|row| row.reason == reason)?;
        let new_index = index.min(self.reached_count);
        self.rows[new_index..=index].rotate_right(1);
        self.reached_count = self.reached_count.max(new_index + 1);
        Some(&mut self.rows[new_index])
    }

    /// The result of a `row` that has been neither refused nor taken.
    fn infer_result(&self, row: &Row, chart: &Outline) -> EdgeResult {
        let Some(edge) = row.get_edge().map(|edge| chart.edge(edge)) else {
            return EdgeResult::Failed;
        };
        let find_edge = |predicate: &dyn Fn(&Row, StateId) -> bool| {
            self.rows.iter().find_map(|other| {
                predicate(other, chart.edge(other.get_edge()?).source).then_some(other.reason)
            })
        };
        if edge.trigger == Trigger::When
            && let Some(stay) = find_edge(&|other, source| {
                source == edge.source && other.result == Some(EdgeResult::Stay)
            })
            // Only another forced edge hides a forced one.
            && (!edge.forced || matches!(stay, Reason::Edge(stay) if chart.edge(stay).forced))
        {
            return EdgeResult::Hidden(stay);
        }
        if row.is_enabled {
            return EdgeResult::Failed;
        }
        let winner = if matches!(edge.trigger.class(), Class::When | Class::After | Class::Every) {
            let is_related = |&&(reason, leaf): &&(Reason, StateId)| {
                chart.contains(edge.source, leaf)
                    || chart.contains(get_source(chart, reason), edge.source)
            };
            row.exited_by
                .or_else(|| self.switches.iter().find(is_related).map(|&(reason, _)| reason))
        } else {
            find_edge(&|other, source| {
                other.is_enabled
                    && !matches!(other.result, Some(EdgeResult::Vetoed(_)))
                    && chart.contains(edge.source, source)
            })
        };
        // Only a request that is a stay makes the selection pass a condition without evaluating it.
        let is_skipped = edge.trigger == Trigger::When
            && row.is_passed
            && winner.is_none_or(|winner| get_source(chart, winner) != edge.source);
        if is_skipped {
            return EdgeResult::Hidden(Reason::Request(edge.source));
        }
        // A switch whose entry fails ends the round, so the later regions are not asked.
        let may_be_unasked = match edge.trigger.class() {
            Class::When | Class::Every => true,
            Class::After => edge.effect == Effect::Switch,
            _ => false,
        };
        let last_switch =
            self.switches.last().filter(|_| may_be_unasked).map(|&(reason, _)| reason);
        winner.or(last_switch).map_or(EdgeResult::Failed, EdgeResult::Outranked)
    }
}

fn get_source(chart: &Outline, reason: Reason) -> StateId {
    match reason {
        Reason::Edge(edge) => chart.edge(edge).source,
        Reason::Check(state) | Reason::Request(state) => state,
        Reason::Parked | Reason::Host => StateId::ROOT,
    }
}

impl Observer for Explainer {
    fn observe(&mut self, chart: &Outline, record: Record<'_>) {
        match record {
            // A panic in a hook leaves its selection open.
            Record::Call(_) => (self.tick.is_open, self.microstep.is_open) = (false, false),
            Record::Took(edge) if chart.edge(edge).trigger != Trigger::Default => {
                self.set_result(Reason::Edge(edge), EdgeResult::Taken);
            }
            Record::Vetoed { by, reason, .. } => self.set_result(reason, EdgeResult::Vetoed(by)),
            Record::Switch { from, reason, .. } => {
                self.set_result(reason, EdgeResult::Taken);
                self.latest_switch = Some(reason);
                if self.tick.is_open && !self.tick.switches.contains(&(reason, from)) {
                    self.tick.switches.push((reason, from));
                }
            }
            Record::Exited(state) | Record::Suspended(state) if self.tick.is_open => {
                for row in &mut self.tick.rows {
                    if get_source(chart, row.reason) == state {
                        row.exited_by = row.exited_by.or(self.latest_switch);
                    }
                }
            }
            _ => {}
        }
    }

    fn get_explainer(&mut self) -> Option<&mut Explainer> {
        Some(self)
    }
}
