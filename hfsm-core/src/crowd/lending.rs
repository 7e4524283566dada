//! Moving whole machines out of a crowd's columns and back.

use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::time::Duration;

use super::block::{BLOCK_LEN, Block};
use super::columns::Columns;
use super::context::Membership;
use super::sleep::SleepTable;
use super::snapshot::Snapshot;
use super::{
    AgentId, AgentOf, Arrays, ArraysOf, Crowd, CrowdContext, OtherChart, Outbox, OutputOf,
    SnapshotOf, WorldOf,
};
use crate::error::Error;
use crate::machine::Machine;
use crate::observer::Observer;
use crate::program::{Chart, ContextOf, Definition, Program};
use crate::runtime::{CallState, Clock, Queues, View};

/// Single machines.
impl<D: Chart<Context: CrowdContext>, O: Observer + Default> Crowd<D, O> {
    /// Takes an agent out with its machine, which goes on from where it is. No hook runs.
    pub fn take(&mut self, id: AgentId) -> Option<(Machine<D, O>, AgentOf<D>)> {
        let (block, row) = self.locate(id)?;
        let mut machine = create_machine(&self.chart, self.clock);
        self.blocks[block].machines.swap_machine(row, &mut machine);
        Some((machine, self.remove(block, row)))
    }

    /// Puts an agent in with its machine, which goes on from where it is. No hook runs.
    pub fn insert(
        &mut self,
        mut machine: Machine<D, O>,
        agent: AgentOf<D>,
    ) -> Result<AgentId, OtherChart<D, O, AgentOf<D>>> {
        if !machine.chart.is_same(&self.chart) {
            return Err(OtherChart { machine, agent });
        }
        let id = self.spawn(agent);
        let block = &mut self.blocks[id.index as usize / BLOCK_LEN];
        block.store_machine(block.agents.len() - 1, &mut machine, self.clock);
        Ok(id)
    }

    /// Lends one agent's machine and context to `body`, for anything that a [`Machine`] can do.
    ///
    /// ```
    /// # use hfsm_core::{Chart, Crowd, Own, Statechart};
    /// # #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    /// # #[chart(context = Own<u32>, rule = Statechart)]
    /// # enum Guard { Idle, Stunned }
    /// # let mut guards = Crowd::new(Guard::chart());
    /// # let id = guards.spawn(0);
    /// guards.with(&(), id, |machine, cx| machine.push(cx, Guard::Stunned))?;
    /// # assert!(guards.is_in(id, Guard::Stunned));
    /// # Ok::<(), hfsm_core::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `body` leaves a machine of another chart in its place. The agent is then poisoned.
    pub fn with<T>(
        &mut self,
        world: &WorldOf<'_, D>,
        id: AgentId,
        body: impl FnOnce(&mut Machine<D, O>, &mut ContextOf<'_, D>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (block, row) = self.locate(id).ok_or(Error::StaleHandle)?;
        self.refresh_snapshot(world);
        self.snapshot.invalidate(id);
        let Self { chart, clock, blocks, output, snapshot, spare, .. } = self;
        let machine = spare.get_or_insert_with(|| create_machine(chart, *clock));
        machine.clock = *clock;
        blocks[block].machines.swap_machine(row, machine);
        let loan = Loan { block: &mut blocks[block], row, machine, chart, clock: *clock };
        let agent = &mut loan.block.agents[row];
        let result = with_context::<D, _>(chart, snapshot, output, world, id, agent, |cx| {
            body(loan.machine, cx)
        });
        assert!(loan.machine.chart.is_same(chart), "all of a crowd's machines must run its chart");
        result
    }

    /// Passes each machine to `migrate`, which moves it to `chart`, and then makes that the crowd's.
    pub(crate) fn replace_chart(
        &mut self,
        world: &WorldOf<'_, D>,
        chart: &D::Definition,
        mut migrate: impl FnMut(AgentId, &mut Machine<D, O>, &mut ContextOf<'_, D>),
    ) {
        self.refresh_snapshot(world);
        self.snapshot.invalidate_all();
        let mut replacement = ChartReplacement { crowd: self, chart, machines: Vec::new() };
        let ChartReplacement { crowd, machines, .. } = &mut replacement;
        let Self { chart: old_chart, clock, blocks, output, snapshot, .. } = &mut **crowd;
        for block in blocks {
            for row in 0..block.agents.len() {
                let machine = machines.push_mut(create_machine(old_chart, *clock));
                block.machines.swap_machine(row, machine);
                let (id, agent) = (block.ids.get_id(row), &mut block.agents[row]);
                with_context::<D, _>(old_chart, snapshot, output, world, id, agent, |cx| {
                    migrate(id, machine, cx);
                });
            }
        }
    }
}

impl<D: Chart<Context: CrowdContext>, O> Crowd<D, O> {
    /// A copy of the agent's machine, without its observer.
    pub fn machine(&self, id: AgentId) -> Option<Machine<D>> {
        let (block, row) = self.locate(id)?;
        let mut machine = create_machine::<D, ()>(&self.chart, self.clock);
        self.with_view(block, row, |view| {
            let (words, data) = view.program.open_memory(&mut machine.memory);
            words.as_mut().copy_from_slice(view.words.as_ref());
            data.clone_from(view.data);
            (machine.header, machine.queues) = (*view.header, view.queues.clone());
        });
        Some(machine)
    }

    pub(crate) fn with_view<T>(
        &self,
        block: usize,
        row: usize,
        body: impl FnOnce(&View<'_, D::Program>) -> T,
    ) -> T {
        let call = CallState::new(self.clock, Duration::ZERO);
        body(&self.blocks[block].machines.view(self.chart.program(), row, &Queues::EMPTY, &call))
    }
}

impl<D: Chart<Context: CrowdContext>, O: Observer> Block<D, O> {
    /// Exchanges the machine in `row` for `machine`, which is moved to `clock` first.
    pub(super) fn store_machine(&mut self, row: usize, machine: &mut Machine<D, O>, clock: Clock) {
        let own_clock = core::mem::replace(&mut machine.clock, clock);
        // A poisoned machine may be in the middle of a transition, without legal visits.
        if own_clock != clock && !machine.is_poisoned() {
            machine
                .create_interpreter(Duration::ZERO)
                .runtime
                .configuration_mut()
                .rebase(own_clock);
            if let Some(events) = machine.queues.postponed_mut() {
                events.rebase(own_clock, clock);
            }
        }
        self.is_uniform &= machine.header.is_ready() && !machine.header.has_stack();
        self.machines.swap_machine(row, machine);
        if !O::HEARS_TICKS {
            self.update_sleep(machine.chart.program(), row, clock);
        }
    }
}

/// Lends `body` the context of the agent `id`.
fn with_context<D: Chart<Context: CrowdContext>, T>(
    chart: &D::Definition,
    snapshot: &SnapshotOf<D>,
    output: &mut Vec<OutputOf<D>>,
    world: &WorldOf<'_, D>,
    id: AgentId,
    agent: &mut AgentOf<D>,
    body: impl FnOnce(&mut ContextOf<'_, D>) -> T,
) -> T {
    D::Context::with_slices(world, |mut slices| {
        ArraysOf::<D>::split_off(&mut slices, id.index() / BLOCK_LEN * BLOCK_LEN);
        Outbox::fill(output, |outbox| {
            let block_slices = ArraysOf::<D>::reborrow(&mut slices);
            let membership = Membership { id, outline: chart.outline(), snapshot, block_slices };
            body(D::Context::lend(agent, world, outbox, || membership).borrow_mut())
        })
    })
}

fn create_machine<D: Chart, O: Observer + Default>(
    chart: &D::Definition,
    clock: Clock,
) -> Machine<D, O> {
    Machine { clock, ..Machine::<D>::new(chart.clone()).observed_by(O::default()) }
}

/// Replaces `machine`, if it is not of `chart`, with a poisoned one that is.
fn poison_unless_of<D: Chart, O>(machine: &mut Machine<D, O>, chart: &D::Definition) {
    if !machine.chart.is_same(chart) {
        Machine {
            chart: machine.chart,
            header: machine.header,
            memory: machine.memory,
            queues: machine.queues,
            ..
        } = Machine::<D>::new(chart.clone());
        machine.header.set_in_call(true);
    }
}

/// A machine that is out of its row. Dropping this returns it, also if the borrower panics.
struct Loan<'a, D: Chart<Context: CrowdContext>, O: Observer> {
    block: &'a mut Block<D, O>,
    row: usize,
    machine: &'a mut Machine<D, O>,
    chart: &'a D::Definition,
    clock: Clock,
}

impl<D: Chart<Context: CrowdContext>, O: Observer> Drop for Loan<'_, D, O> {
    fn drop(&mut self) {
        poison_unless_of(self.machine, self.chart);
        self.block.store_machine(self.row, self.machine, self.clock);
    }
}

/// A crowd whose first `machines` have been taken out for `chart`. Dropping this returns them.
struct ChartReplacement<'a, D: Chart<Context: CrowdContext>, O: Observer + Default> {
    crowd: &'a mut Crowd<D, O>,
    chart: &'a D::Definition,
    machines: Vec<Machine<D, O>>,
}

impl<D: Chart<Context: CrowdContext>, O: Observer + Default> Drop for ChartReplacement<'_, D, O> {
    /// All machines of a crowd run one chart. So if a hook has panicked halfway, the crowd takes the
    /// chart that more of them run, and the others are poisoned.
    fn drop(&mut self) {
        let crowd = &mut *self.crowd;
        let (taken_count, mut machines) = (self.machines.len(), self.machines.drain(..));
        let replaces = 2 * taken_count >= crowd.len();
        if replaces {
            (crowd.chart, crowd.spare) = (self.chart.clone(), None);
        }
        for block in &mut crowd.blocks {
            let row_count = block.agents.len();
            if replaces {
                (block.machines, block.sleep, block.is_uniform) =
                    (Columns::EMPTY, SleepTable::EMPTY, false);
                (0..row_count)
                    .for_each(|_| block.machines.push_fresh(crowd.chart.program(), O::default()));
                block.machines.headers.iter_mut().for_each(|header| header.set_in_call(true));
            }
            for (row, mut machine) in (0..row_count).zip(&mut machines) {
                poison_unless_of(&mut machine, &crowd.chart);
                block.store_machine(row, &mut machine, crowd.clock);
            }
        }
    }
}
