//! Ticking a block: the agents that are awake, grouped by the leaf of each region in turn.

use super::CrowdContext;
use super::block::BLOCK_LEN;
use super::groups::{Groups, is_grouping_worthwhile};
use super::sleep::{SleepTable, needs_tick};
use super::walker::{LeafOperation, LeafResult, Operation, Walker};
use crate::chart::{Features, StateId};
use crate::engine::{Interpreter, LaneProgress, Remainder};
use crate::error::Error;
use crate::observer::Observer;
use crate::program::{Chart, ContextOf, Leaf, Program};
use crate::runtime::{Clock, Storage, get_tolerance, to_nanos};

/// From about this many agents on, a block has left the cache by its next tick.
const MIN_UNCACHED_AGENT_COUNT: usize = 32 * BLOCK_LEN;
const WORDS_PER_CACHE_LINE: usize = 8;

impl<D: Chart<Context: CrowdContext>, O: Observer> Walker<'_, '_, D, O> {
    /// The clock of the call has been advanced from `before`. The whole crowd has `agent_count` agents.
    pub fn tick(&mut self, groups: &mut Groups, before: Clock, agent_count: usize) {
        let (outline, len, clock) =
            (self.call.program.outline(), self.block.agents.len(), self.call.clock);
        let tick = &Tick { before };
        if clock.has_crossed_epoch(before) {
            // Every machine must clamp its ages, and every deadline needs the new epoch.
            self.block.sleep = SleepTable::EMPTY;
            let rows = groups.list_rows(0..len);
            self.run_on_rows(&rows, tick);
            return groups.return_rows(rows);
        }
        // A large derived chart would gain little for one more copy of each leaf's code.
        if const { D::Program::INLINES_TRANSITIONS || !D::Program::IS_STATIC }
            && !outline.has(Features::REGIONS)
            && self.block.sleep.sleeper_count() == 0
            && !is_grouping_worthwhile(outline, len)
        {
            return self.run_unsorted(&TickChain, tick);
        }
        self.block.sleep.wake_expired(clock, get_tolerance(to_nanos(self.call.dt)));
        if self.block.sleep.sleeper_count() == len {
            return;
        }
        if agent_count >= MIN_UNCACHED_AGENT_COUNT && self.block.sleep.sleeper_count() == 0 {
            self.prefetch_words();
        }
        self.run_in_groups(groups, true, tick, |walker, groups, uses_own_queues| {
            if const { D::Program::FEATURES.intersects(Features::REGIONS) }
                && outline.has(Features::REGIONS)
            {
                return walker.tick_regions(groups, uses_own_queues);
            }
            if !uses_own_queues {
                walker.run_batches(groups, None);
            }
            for (leaf, rows) in groups.iter() {
                walker.run_on_group(leaf, rows, uses_own_queues, &TickChain, |_| {});
            }
        });
    }

    /// Reads the machines' words in order. Most ticks do not touch them, so each switch would otherwise
    /// wait for memory. That costs more than it saves if a machine has more than a cache line of them.
    fn prefetch_words(&self) {
        let words = &self.block.machines.words;
        if words.len() <= self.block.agents.len() * WORDS_PER_CACHE_LINE {
            words
                .iter()
                .step_by(WORDS_PER_CACHE_LINE)
                .for_each(|&word| _ = core::hint::black_box(word));
        }
    }

    /// Makes a pass over the agents of `groups` for the phases of each lane, and then one for its
    /// selection. An agent that has more to do finishes its tick alone, and is left out from then on.
    fn tick_regions(&mut self, groups: &mut Groups, uses_own_queues: bool) {
        let (program, clock, len) = (self.call.program, self.call.clock, self.block.agents.len());
        let mut is_unfinished = [false; BLOCK_LEN];
        groups.iter().for_each(|(_, rows)| {
            rows.iter().for_each(|&row| is_unfinished[usize::from(row) % BLOCK_LEN] = true)
        });
        let lane_count = program.outline().lane_count();
        for (pass, lane) in (0..lane_count).chain(0..lane_count).enumerate() {
            if pass > 0 {
                let machines = &self.block.machines;
                groups.sort(program.outline(), &is_unfinished[..len], |row, &is_unfinished| {
                    let leaf = machines.get_configuration(program, row, clock).leaf(lane);
                    (row, StateId::new(leaf.0 * u16::from(is_unfinished)))
                });
            }
            for (leaf, rows) in groups.iter() {
                let on_finished = |row| is_unfinished[row] = false;
                if pass < lane_count {
                    self.run_on_group(leaf, rows, uses_own_queues, &UpdateLane, on_finished);
                } else {
                    self.run_on_group(leaf, rows, uses_own_queues, &SelectInLane, on_finished);
                }
            }
        }
    }
}

struct Tick {
    before: Clock,
}

impl<D: Chart> Operation<D> for Tick {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<'a, O: Observer>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<bool, Error> {
        let now = core::mem::replace(&mut interpreter.runtime.call.clock, self.before);
        interpreter.tick(now, cx).map(|()| false)
    }
}

/// The whole tick in a chart without regions.
struct TickChain;

impl<D: Chart> LeafOperation<D> for TickChain {
    const IS_TICK: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in_leaf<'a, O: Observer, L: Leaf<D::Program>>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        leaf: L,
        cx: &mut ContextOf<'_, D>,
    ) -> LeafResult {
        interpreter.report_tick();
        interpreter.update_lane(leaf, cx);
        interpreter.begin_round();
        match interpreter.select_in_lane(leaf, cx) {
            LaneProgress::Switched if !interpreter.needs_completion() => {
                LeafResult::Complete(false)
            }
            LaneProgress::Quiet if !interpreter.needs_completion_in(leaf) => {
                // An agent that was woken but has not switched goes back to sleep.
                if needs_tick(interpreter.runtime.program.outline(), leaf.id()) {
                    LeafResult::Unchanged
                } else {
                    LeafResult::Complete(false)
                }
            }
            progress => LeafResult::Incomplete(Remainder::Selection(leaf.id(), progress)),
        }
    }
}

struct UpdateLane;

impl<D: Chart> LeafOperation<D> for UpdateLane {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in_leaf<'a, O: Observer, L: Leaf<D::Program>>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        leaf: L,
        cx: &mut ContextOf<'_, D>,
    ) -> LeafResult {
        let lane = usize::from(interpreter.runtime.program.outline().node(leaf.id()).lane);
        if lane == 0 {
            interpreter.report_tick();
            interpreter.begin_round();
        }
        interpreter.update_lane(leaf, cx);
        if interpreter.runtime.call.pending.is_empty() {
            LeafResult::Unchanged
        } else {
            LeafResult::Incomplete(Remainder::Updates(lane + 1))
        }
    }
}

struct SelectInLane;

impl<D: Chart> LeafOperation<D> for SelectInLane {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in_leaf<'a, O: Observer, L: Leaf<D::Program>>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        leaf: L,
        cx: &mut ContextOf<'_, D>,
    ) -> LeafResult {
        let outline = interpreter.runtime.program.outline();
        // An agent that may be able to sleep is finished too, so that this gets decided.
        let may_sleep = outline.node(leaf.id()).lane == 0 && !needs_tick(outline, leaf.id());
        match interpreter.select_in_lane(leaf, cx) {
            LaneProgress::Quiet if !may_sleep && !interpreter.needs_completion_in(leaf) => {
                LeafResult::Unchanged
            }
            progress => LeafResult::Incomplete(Remainder::Selection(leaf.id(), progress)),
        }
    }
}
