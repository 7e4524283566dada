//! Calling the machines of one block: one by one, or a group at a time with its leaf as a type.

mod leaf_loop;

use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::time::Duration;

use self::leaf_loop::{InterruptedRow, RunOnGroup, RunOnRow};
use super::block::{BLOCK_LEN, Block, IdTable};
use super::columns::{get_data_index, swap_queues};
use super::context::Membership;
use super::groups::{Groups, is_grouping_worthwhile};
use super::sleep::{SleepTable, needs_tick};
use super::{
    AgentId, AgentOf, Arrays, ArraysOf, CrowdContext, Outbox, OutputOf, SlicesOf, SnapshotOf,
    WorldOf,
};
use crate::chart::{Features, StateId};
use crate::engine::{Interpreter, Remainder};
use crate::error::Error;
use crate::observer::Observer;
use crate::program::{Chart, ContextOf, EventOf, Leaf, Program};
use crate::runtime::{CallState, Clock, Header, Pending, Queues, QueuesIn, Runtime, Storage, Word};

/// What one thread needs to work on any block.
pub(super) struct Scratch<D: Chart> {
    /// Used by each agent that has no stack and no parked request.
    queues: QueuesIn<D::Program>,
    groups: Groups,
    pub failures: Vec<(AgentId, Error)>,
}

impl<D: Chart> Scratch<D> {
    pub const EMPTY: Self =
        Self { queues: Queues::EMPTY, groups: Groups::EMPTY, failures: Vec::new() };
}

/// What one call gives every agent.
pub(super) struct CallContext<'a, 'w, D: Chart<Context: CrowdContext>> {
    pub program: &'a D::Program,
    pub world: &'a WorldOf<'w, D>,
    pub outbox: &'a Outbox<OutputOf<D>>,
    pub snapshot: &'a SnapshotOf<D>,
    pub clock: Clock,
    pub dt: Duration,
}

impl<D: Chart<Context: CrowdContext>> CallContext<'_, '_, D> {
    /// Passes `body` a walker for each of `blocks`. `slices` begin at the first index of the first.
    #[inline]
    pub fn for_each_block<O: Observer>(
        &self,
        blocks: &mut [Block<D, O>],
        mut slices: SlicesOf<'_, D>,
        scratch: &mut Scratch<D>,
        mut body: impl FnMut(&mut Walker<'_, '_, D, O>, &mut Groups),
    ) {
        for block in blocks {
            let mut slices = ArraysOf::<D>::split_off(&mut slices, BLOCK_LEN);
            let slices = ArraysOf::<D>::reborrow(&mut slices);
            let (mut walker, groups) = Walker::new(block, self, slices, scratch);
            body(&mut walker, groups);
        }
    }
}

/// A call on one machine. Its result says whether the agent counts.
pub(super) trait Operation<D: Chart> {
    fn run<'a, O: Observer>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        cx: &mut ContextOf<'_, D>,
    ) -> Result<bool, Error>;
}

/// The common case of a call, or of a part of one, on a ready machine in a known leaf.
pub(super) trait LeafOperation<D: Chart> {
    /// A tick runs only on agents that are awake, and puts them to sleep. Any other call wakes those
    /// that it changes, and leaves the rest to the next tick.
    const IS_TICK: bool = false;

    fn run_in_leaf<'a, O: Observer, L: Leaf<D::Program>>(
        &'a self,
        interpreter: &mut Interpreter<'a, D::Program, O>,
        leaf: L,
        cx: &mut ContextOf<'_, D>,
    ) -> LeafResult;

    /// The event that is current in the remainder of the call.
    fn get_event(&self) -> Option<&EventOf<D>> {
        None
    }
}

#[derive(Clone, Copy)]
pub(super) enum LeafResult {
    /// No state has changed.
    Unchanged,
    /// The call is complete, and states may have changed. It tells whether the agent counts.
    Complete(bool),
    Incomplete(Remainder),
}

/// A block under a call. If a hook panics, dropping this poisons that hook's agent and no other.
pub(super) struct Walker<'a, 'w, D: Chart<Context: CrowdContext>, O> {
    pub block: &'a mut Block<D, O>,
    pub call: &'a CallContext<'a, 'w, D>,
    /// The block's part of the host's arrays.
    slices: SlicesOf<'a, D>,
    pub queues: &'a mut QueuesIn<D::Program>,
    failures: &'a mut Vec<(AgentId, Error)>,
    /// The row whose hooks are running, or [`NO_ROW`].
    pub current_row: usize,
    /// How many agents' results were `true`.
    pub count: usize,
}

pub(super) const NO_ROW: usize = usize::MAX;

impl<D: Chart<Context: CrowdContext>, O> Drop for Walker<'_, '_, D, O> {
    fn drop(&mut self) {
        if self.current_row != NO_ROW {
            self.block.machines.headers[self.current_row].set_in_call(true);
            self.block.sleep.wake_row(self.current_row);
            self.block.is_uniform = false;
            // A poisoned machine's header may describe a stack that is dropped here; nothing reads it.
            *self.queues = Queues::EMPTY;
        }
    }
}

/// A block's columns as slices of one length. As a local variable it stays in registers, one bounds
/// check serves all columns, and what no hook reads is never loaded.
pub(super) struct Rows<'a, 'w, D: Chart<Context: CrowdContext>, O> {
    world: &'a WorldOf<'w, D>,
    outbox: &'a Outbox<OutputOf<D>>,
    snapshot: &'a SnapshotOf<D>,
    ids: &'a IdTable,
    slices: SlicesOf<'a, D>,
    agents: &'a mut [AgentOf<D>],
    pub machines: MachineRows<'a, D::Program, O>,
    sleep: &'a mut SleepTable,
}

pub(super) struct MachineRows<'a, P: Program, O> {
    program: &'a P,
    clock: Clock,
    dt: Duration,
    headers: &'a mut [Header],
    words: &'a mut [Word],
    data: &'a mut [P::Data],
    observers: &'a mut [O],
    /// Empty if these rows use `shared_queues`.
    own_queues: &'a mut [QueuesIn<P>],
    shared_queues: &'a mut QueuesIn<P>,
    current_row: &'a mut usize,
}

impl<D: Chart<Context: CrowdContext>, O> Rows<'_, '_, D, O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(
        &mut self,
        row: usize,
    ) -> (Interpreter<'_, D::Program, O>, impl BorrowMut<ContextOf<'_, D>>) {
        let agent = &mut self.agents[..self.machines.headers.len()][row];
        let (program, snapshot, ids) = (self.machines.program, self.snapshot, self.ids);
        let block_slices = ArraysOf::<D>::reborrow(&mut self.slices);
        let get_membership = move || Membership {
            id: ids.get_id(row),
            outline: program.outline(),
            snapshot,
            block_slices,
        };
        (self.machines.open(row), D::Context::lend(agent, self.world, self.outbox, get_membership))
    }
}

impl<P: Program, O> MachineRows<'_, P, O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&mut self, row: usize) -> Interpreter<'_, P, O> {
        let (program, len) = (self.program, self.headers.len());
        *self.current_row = row;
        let runtime = Runtime {
            program,
            header: &mut self.headers[row],
            words: program.get_words(self.words, len, row),
            data: &mut self.data[get_data_index(program, row)],
            queues: self.own_queues.get_mut(row).unwrap_or(self.shared_queues),
            call: CallState::new(self.clock, self.dt),
        };
        Interpreter { runtime, observer: &mut self.observers[..len][row] }
    }
}

impl<'a, 'w, D: Chart<Context: CrowdContext>, O: Observer> Walker<'a, 'w, D, O> {
    fn new(
        block: &'a mut Block<D, O>,
        call: &'a CallContext<'a, 'w, D>,
        slices: SlicesOf<'a, D>,
        scratch: &'a mut Scratch<D>,
    ) -> (Self, &'a mut Groups) {
        let Scratch { queues, groups, failures } = scratch;
        (Self { block, call, slices, queues, failures, current_row: NO_ROW, count: 0 }, groups)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn borrow_rows(&mut self, uses_own_queues: bool) -> Rows<'_, 'w, D, O> {
        let Block { ids, agents, machines, sleep, .. } = &mut *self.block;
        let CallContext { program, world, outbox, snapshot, clock, dt } = *self.call;
        let machines = MachineRows {
            program,
            clock,
            dt,
            headers: &mut machines.headers,
            words: &mut machines.words,
            data: &mut machines.data,
            observers: &mut machines.observers,
            own_queues: if uses_own_queues { &mut machines.queues } else { &mut [] },
            shared_queues: self.queues,
            current_row: &mut self.current_row,
        };
        let slices = ArraysOf::<D>::reborrow(&mut self.slices);
        Rows { world, outbox, snapshot, ids, slices, agents, machines, sleep }
    }

    /// Runs `operation` on every agent, state by state.
    pub fn run_on_all(
        &mut self,
        groups: &mut Groups,
        operation: &(impl Operation<D> + LeafOperation<D>),
    ) {
        let outline = self.call.program.outline();
        self.run_in_groups(groups, false, operation, |walker, groups, uses_own_queues| {
            if !uses_own_queues
                && !outline.has(Features::REGIONS)
                && let event @ Some(_) = operation.get_event()
            {
                walker.run_batches(groups, event);
            }
            for (leaf, rows) in groups.iter() {
                if outline.has(Features::REGIONS) {
                    walker.run_on_rows(rows, operation);
                } else {
                    walker.run_on_group(leaf, rows, uses_own_queues, operation, |_| {});
                }
            }
        });
    }

    /// Sorts the agents by their first leaf and passes the groups to `run_groups`: those of agents
    /// without a stack, and then those with one. Runs `operation` on the agents that cannot be grouped.
    pub fn run_in_groups(
        &mut self,
        groups: &mut Groups,
        skips_sleepers: bool,
        operation: &impl Operation<D>,
        mut run_groups: impl FnMut(&mut Self, &mut Groups, bool),
    ) {
        let (outline, len) = (self.call.program.outline(), self.block.agents.len());
        let Block { machines, sleep, is_uniform, .. } = &mut *self.block;
        let is_dense = !skips_sleepers || sleep.sleeper_count() == 0;
        if !is_grouping_worthwhile(outline, len) {
            let rows = if is_dense {
                groups.list_rows(0..len)
            } else {
                groups.list_rows(sleep.get_awake_rows(len))
            };
            self.run_on_rows(&rows, operation);
            return groups.return_rows(rows);
        }
        let headers = &machines.headers[..];
        if is_dense && *is_uniform && !outline.has(Features::DEFERRED_ENTRY) {
            groups.sort(outline, headers, |row, header| (row, header.leaf()));
            return run_groups(self, groups, false);
        }

        let get_key = |header: &Header, has_stack| {
            if is_groupable(header, has_stack) { header.leaf() } else { StateId::ROOT }
        };
        if is_dense {
            groups.sort(outline, headers, |row, header| (row, get_key(header, false)));
        } else {
            let rows = groups.list_rows(sleep.get_awake_rows(len));
            groups.sort(outline, &rows, |_, &row| {
                (row.into(), get_key(&headers[usize::from(row)], false))
            });
            groups.return_rows(rows);
        }
        let mut rest = groups.take_ungrouped_rows();
        *is_uniform = is_dense && rest.is_empty();
        run_groups(self, groups, false);
        if !rest.is_empty() && !self.block.machines.queues.is_empty() {
            let headers = &self.block.machines.headers;
            groups.sort(outline, &rest, |_, &row| {
                (row.into(), get_key(&headers[usize::from(row)], true))
            });
            groups.return_rows(rest);
            rest = groups.take_ungrouped_rows();
            run_groups(self, groups, true);
        }
        self.run_on_rows(&rest, operation);
        groups.return_rows(rest);
    }

    #[inline(never)]
    pub fn run_on_rows(&mut self, rows: &[u16], operation: &impl Operation<D>) {
        for row in rows.iter().map(|&row| usize::from(row)) {
            let uses_own_queues = self.block.machines.headers[row].has_persistent_queues();
            let result = {
                let mut rows = self.borrow_rows(uses_own_queues);
                let (mut interpreter, mut cx) = rows.open(row);
                operation.run(&mut interpreter, cx.borrow_mut())
            };
            self.close_row(row, uses_own_queues, result);
        }
    }

    /// Runs `operation` on `rows`, which are in `leaf`. Passes `on_incomplete` each row whose call it has
    /// had to finish apart.
    #[inline]
    pub fn run_on_group(
        &mut self,
        leaf: StateId,
        mut rows: &[u16],
        uses_own_queues: bool,
        operation: &impl LeafOperation<D>,
        mut on_incomplete: impl FnMut(usize),
    ) {
        while !rows.is_empty() {
            let (program, mut count) = (self.call.program, 0);
            let visitor = RunOnGroup {
                columns: self.borrow_rows(uses_own_queues),
                rows: &mut rows,
                operation,
                count: &mut count,
            };
            let interruption = program.dispatch_leaf(leaf, visitor);
            self.count += count;
            self.end_loop(interruption, uses_own_queues, operation, &mut on_incomplete);
        }
    }

    /// Runs `operation` on every agent in the order of the rows, without sorting them. Those that could
    /// not be grouped get `fallback`.
    #[inline(never)]
    pub fn run_unsorted(
        &mut self,
        operation: &impl LeafOperation<D>,
        fallback: &impl Operation<D>,
    ) {
        let (program, len, mut next_row) = (self.call.program, self.block.agents.len(), 0);
        while next_row < len {
            if !is_groupable(&self.block.machines.headers[next_row], false) {
                self.run_on_rows(&[next_row as u16], fallback);
                next_row += 1;
                continue;
            }
            let (mut columns, mut count, mut interruption) = (self.borrow_rows(false), 0, None);
            while interruption.is_none()
                && let Some(header) = columns.machines.headers.get(next_row)
                && is_groupable(header, false)
            {
                let (leaf, row) = (header.leaf(), next_row);
                next_row += 1;
                let visitor = RunOnRow { columns: &mut columns, row, operation, count: &mut count };
                interruption = program.dispatch_leaf(leaf, visitor);
            }
            drop(columns);
            self.count += count;
            self.end_loop(interruption, false, operation, |_| {});
        }
    }

    /// Finishes the call of the agent that has interrupted a loop over rows, if one has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end_loop(
        &mut self,
        interruption: Option<InterruptedRow>,
        uses_own_queues: bool,
        operation: &impl LeafOperation<D>,
        on_incomplete: impl FnOnce(usize),
    ) {
        match interruption {
            Some((row, LeafResult::Incomplete(remainder), pending)) => {
                self.finish_row(row, uses_own_queues, remainder, pending, operation.get_event());
                on_incomplete(row);
            }
            Some((row, ..)) => self.close_row(row, uses_own_queues, Ok(false)),
            None => self.current_row = NO_ROW,
        }
    }

    #[inline(never)]
    pub fn finish_row(
        &mut self,
        row: usize,
        uses_own_queues: bool,
        remainder: Remainder,
        pending: Pending,
        event: Option<&EventOf<D>>,
    ) {
        let result = {
            let mut rows = self.borrow_rows(uses_own_queues);
            let (mut interpreter, mut cx) = rows.open(row);
            (interpreter.runtime.call.pending, interpreter.runtime.call.event) =
                (pending, event.into());
            interpreter.finish_remainder(remainder, cx.borrow_mut())
        };
        self.close_row(row, uses_own_queues, result);
    }

    /// Records the result of a call that may have changed the agent in `row`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close_row(&mut self, row: usize, had_own_queues: bool, result: Result<bool, Error>) {
        self.current_row = NO_ROW;
        match result {
            Ok(counts) => self.count += usize::from(counts),
            Err(error) => self.add_failure(row, error),
        }
        let (program, block) = (self.call.program, &mut *self.block);
        let header = &block.machines.headers[row];
        if !header.is_ready() || header.has_stack() {
            block.is_uniform = false;
            if header.has_persistent_queues() && !had_own_queues && !header.is_in_call() {
                swap_queues(
                    &mut block.machines.queues,
                    block.machines.headers.len(),
                    row,
                    self.queues,
                );
            }
        }
        if !O::HEARS_TICKS
            && (block.sleep.sleeper_count() > 0 || !needs_tick(program.outline(), header.leaf()))
        {
            block.update_sleep(program, row, self.call.clock);
        }
    }

    #[cold]
    fn add_failure(&mut self, row: usize, error: Error) {
        self.failures.push((self.block.ids.get_id(row), error));
    }
}

/// Returns `true` if a [`LeafOperation`] can serve the machine, and it has a stack exactly if `has_stack`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_groupable(header: &Header, has_stack: bool) -> bool {
    header.is_ready() & !header.has_pending_entries() & (header.has_stack() == has_stack)
}
