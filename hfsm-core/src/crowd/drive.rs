//! The calls that drive a crowd's machines.

use core::borrow::Borrow;
use core::ops::Range;
use core::time::Duration;

use super::block::BLOCK_LEN;
use super::groups::Groups;
use super::snapshot::Snapshot;
use super::walker::{CallContext, LeafOperation, LeafResult, Operation, Walker};
use super::{AgentId, Arrays, ArraysOf, Crowd, CrowdContext, CrowdError, Outbox, WorldOf};
use crate::context::AsEvent;
use crate::engine::{Interpreter, TransitionResult};
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::name::Named;
use crate::observer::Observer;
use crate::program::{Chart, ContextOf, Definition, EventOf, Leaf, Program};
use crate::runtime::{Clock, CurrentEvent, Target, VetoPolicy};

/// Driving the agents. An error of one agent does not keep the call from the others.
impl<D: Chart<Context: CrowdContext>, O: Observer> Crowd<D, O> {
    /// [`Machine::tick`](crate::Machine::tick) for every agent.
    pub fn tick(&mut self, world: &WorldOf<'_, D>, dt: Duration) -> Result<(), CrowdError> {
        let (before, agent_count) = (self.clock, self.len());
        self.run_on_all(world, before.advance(dt), dt, |walker, groups| {
            walker.tick(groups, before, agent_count)
        })
        .map(drop)
    }

    /// [`Machine::trigger`](crate::Machine::trigger) for every agent.
    pub fn trigger(
        &mut self,
        world: &WorldOf<'_, D>,
        phase: D::Life,
        dt: Duration,
    ) -> Result<(), CrowdError> {
        if self.chart.program().rule().reserves(phase) {
            return Err(Error::ReservedPhase { phase: phase.name() }.into());
        }
        self.run_on_all(world, self.clock, dt, |walker, groups| {
            walker.run_on_all(groups, &Trigger(phase))
        })
        .map(drop)
    }

    /// Sends `event` to each of `agents` in turn, and returns how many handled it.
    pub fn send(
        &mut self,
        world: &WorldOf<'_, D>,
        agents: impl IntoIterator<Item: Borrow<AgentId>>,
        event: impl AsEvent<EventOf<D>>,
    ) -> Result<usize, CrowdError> {
        self.run_on_each(world, agents, &SendEvent(event.borrow()))
    }

    /// Sends `event` to every agent, and returns how many handled it.
    pub fn send_all(
        &mut self,
        world: &WorldOf<'_, D>,
        event: impl AsEvent<EventOf<D>>,
    ) -> Result<usize, CrowdError> {
        self.run_on_all(world, self.clock, Duration::ZERO, |walker, groups| {
            walker.run_on_all(groups, &SendEvent(event.borrow()))
        })
    }

    /// Orders each of `agents` into `target`, and returns how many switched. Those that are there
    /// already stay, as do those whose states veto. An unknown name moves nobody.
    pub fn switch(
        &mut self,
        world: &WorldOf<'_, D>,
        agents: impl IntoIterator<Item: Borrow<AgentId>>,
        target: impl Named,
    ) -> Result<usize, CrowdError> {
        let target = Target::State(self.chart.outline().resolve(target)?);
        self.run_on_each(world, agents, &Switch(target))
    }

    /// [`switch`](Self::switch) for every agent.
    pub fn switch_all(
        &mut self,
        world: &WorldOf<'_, D>,
        target: impl Named,
    ) -> Result<usize, CrowdError> {
        let target = Target::State(self.chart.outline().resolve(target)?);
        let operation = &Switch(target);
        // The target is not a constant, so there is nothing to specialise. Grouping makes the jumps predictable.
        self.run_on_all(world, self.clock, Duration::ZERO, |walker, groups| {
            walker.run_in_groups(groups, false, operation, |walker, groups, _| {
                groups.iter().for_each(|(_, rows)| walker.run_on_rows(rows, operation))
            });
        })
    }

    /// Sets the clock to `now`, and calls `run_on_block` for every block.
    fn run_on_all(
        &mut self,
        world: &WorldOf<'_, D>,
        now: Clock,
        dt: Duration,
        run_on_block: impl Fn(&mut Walker<'_, '_, D, O>, &mut Groups),
    ) -> Result<usize, CrowdError> {
        self.begin_call(world);
        self.snapshot.invalidate_all();
        self.clock = now;
        let count = self.run_on_blocks(world, dt, 0..self.blocks.len(), run_on_block);
        self.take_failures().map(|()| count)
    }

    pub(super) fn run_on_each(
        &mut self,
        world: &WorldOf<'_, D>,
        agents: impl IntoIterator<Item: Borrow<AgentId>>,
        operation: &impl Operation<D>,
    ) -> Result<usize, CrowdError> {
        self.begin_call(world);
        let mut count = 0;
        for id in agents.into_iter().map(|id| *id.borrow()) {
            let Some((block, row)) = self.locate(id) else {
                self.scratch.failures.push((id, Error::StaleHandle));
                continue;
            };
            self.snapshot.invalidate(id);
            count += self.run_on_blocks(world, Duration::ZERO, block..block + 1, |walker, _| {
                walker.run_on_rows(&[row as u16], operation);
            });
        }
        self.take_failures().map(|()| count)
    }

    /// Returns the sum of the walkers' counts.
    #[inline]
    fn run_on_blocks(
        &mut self,
        world: &WorldOf<'_, D>,
        dt: Duration,
        range: Range<usize>,
        run_on_block: impl Fn(&mut Walker<'_, '_, D, O>, &mut Groups),
    ) -> usize {
        let Self { chart, clock, blocks, output, scratch, snapshot, .. } = self;
        let (program, clock, mut count) = (chart.program(), *clock, 0);
        D::Context::with_slices(world, |mut slices| {
            ArraysOf::<D>::split_off(&mut slices, range.start * BLOCK_LEN);
            Outbox::fill(output, |outbox| {
                let call = CallContext { program, world, outbox, snapshot, clock, dt };
                call.for_each_block(&mut blocks[range], slices, scratch, |walker, groups| {
                    run_on_block(walker, groups);
                    count += walker.count;
                });
            });
        });
        count
    }

    #[inline]
    pub(super) fn begin_call(&mut self, world: &WorldOf<'_, D>) {
        // Only a call that a panic has ended leaves failures, which are not those of this call.
        self.scratch.failures.clear();
        self.refresh_snapshot(world);
    }

    #[inline]
    pub(super) fn take_failures(&mut self) -> Result<(), CrowdError> {
        if self.scratch.failures.is_empty() {
            Ok(())
        } else {
            Err(CrowdError::Agents(core::mem::take(&mut self.scratch.failures)))
        }
    }
}

struct SendEvent<'e, E>(&'e E);

impl<D: Chart> Operation<D> for SendEvent<'_, EventOf<D>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<'a, O: Observer>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<bool, Error> {
        interpreter.send(CurrentEvent::Borrowed(self.0), cx)
    }
}

impl<D: Chart> LeafOperation<D> for SendEvent<'_, EventOf<D>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in_leaf<'a, O: Observer, L: Leaf<D::Program>>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        leaf: L,
        cx: &mut ContextOf<'_, D>,
    ) -> LeafResult {
        match interpreter.send_to_leaf(leaf, self.0, cx) {
            Ok(false) => LeafResult::Unchanged,
            Ok(true) => LeafResult::Complete(true),
            Err(remainder) => LeafResult::Incomplete(remainder),
        }
    }

    fn get_event(&self) -> Option<&EventOf<D>> {
        Some(self.0)
    }
}

struct Trigger<L>(L);

impl<D: Chart> Operation<D> for Trigger<D::Life> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<'a, O: Observer>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<bool, Error> {
        interpreter.trigger(self.0, cx).map(|()| false)
    }
}

impl<D: Chart> LeafOperation<D> for Trigger<D::Life> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in_leaf<'a, O: Observer, L: Leaf<D::Program>>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        leaf: L,
        cx: &mut ContextOf<'_, D>,
    ) -> LeafResult {
        interpreter
            .trigger_leaf(leaf, self.0, cx)
            .map_or(LeafResult::Unchanged, LeafResult::Incomplete)
    }
}

struct Switch(Target);

impl<D: Chart> Operation<D> for Switch {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<'a, O: Observer>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<bool, Error> {
        let result = interpreter.switch(self.0, VetoPolicy::Respect, CurrentEvent::None, cx)?;
        Ok(result == TransitionResult::Switched)
    }
}

pub(super) struct Stop;

impl<D: Chart> Operation<D> for Stop {
    fn run<'a, O: Observer>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<bool, Error> {
        interpreter.stop(cx).map(|()| true)
    }
}
