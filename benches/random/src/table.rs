//! The function-pointer table: precomputed hook lists for each leaf, and no other work. It is the
//! limit for a chart that is defined at run time.

use std::hint::black_box;

use crate::agent::{Agent, Event};
use crate::contender::SingleMachine;

type Hook = fn(&mut Agent);
type Condition = fn(&Agent) -> bool;

pub struct Transition {
    pub hooks: &'static [Hook],
    pub next_row: usize,
}

/// A leaf of a tick-driven chart, including the hooks and edges of its ancestors.
pub struct TickRow {
    pub updates: &'static [Hook],
    pub edges: &'static [(Condition, Transition)],
}

type EventEdge = (Option<Condition>, Transition);

/// A leaf of an event-driven chart, including the edges of its ancestors.
pub struct EventRow {
    pub edges_by_event: [&'static [EventEdge]; Event::ALL.len()],
}

pub struct TableMachine<Row: 'static, const REGION_COUNT: usize> {
    rows: &'static [Row],
    active_rows: [&'static Row; REGION_COUNT],
    agent: Agent,
}

impl<Row, const REGION_COUNT: usize> TableMachine<Row, REGION_COUNT> {
    pub fn new(rows: &'static [Row], start_rows: [usize; REGION_COUNT], agent: Agent) -> Self {
        // The compiler must not see the contents of a chart that stands for run-time data.
        let rows = black_box(rows);
        Self { rows, active_rows: start_rows.map(|index| &rows[index]), agent }
    }

    #[inline]
    fn execute_transition(&mut self, region_index: usize, transition: &Transition) {
        for hook in transition.hooks {
            hook(&mut self.agent);
        }
        self.active_rows[region_index] = &self.rows[transition.next_row];
    }
}

impl<const REGION_COUNT: usize> SingleMachine for TableMachine<TickRow, REGION_COUNT> {
    #[inline]
    fn run_step(&mut self, _: Event) {
        for row in &self.active_rows {
            for hook in row.updates {
                hook(&mut self.agent);
            }
        }
        for region_index in 0..REGION_COUNT {
            for (condition, transition) in self.active_rows[region_index].edges {
                if condition(&self.agent) {
                    self.execute_transition(region_index, transition);
                    break;
                }
            }
        }
    }

    fn get_agent(&self) -> &Agent {
        &self.agent
    }
}

impl SingleMachine for TableMachine<EventRow, 1> {
    #[inline]
    fn run_step(&mut self, event: Event) {
        for (guard, transition) in self.active_rows[0].edges_by_event[event as usize] {
            if guard.is_none_or(|guard| guard(&self.agent)) {
                return self.execute_transition(0, transition);
            }
        }
    }

    fn get_agent(&self) -> &Agent {
        &self.agent
    }
}
