//! The groups of a built chart, hook by hook: each call through a pointer serves many agents.

use alloc::vec::Vec;
use core::borrow::BorrowMut;

use arrayvec::ArrayVec;

use super::block::BLOCK_LEN;
use super::groups::Groups;
use super::sleep::needs_tick;
use super::snapshot::Snapshot;
use super::walker::{NO_ROW, Walker};
use super::{AgentOf, CrowdContext, SnapshotOf};
use crate::chart::{CountdownKind, Features, StateId};
use crate::observer::{Call, Observer, Record};
use crate::program::{Batch, Chart, ContextOf, EventOf, Interruption, Program};
use crate::runtime::Storage;

/// The contexts of a whole block are on the call stack, so a larger one is not batched.
const MAX_CONTEXT_SIZE: usize = 48;

/// A block in which fewer than one of this many agents is awake is not worth the contexts of all.
const MAX_AGENTS_PER_ROW: usize = 8;

/// Holds a block's agents while their contexts exist, and returns them even if a hook panics.
struct AgentGuard<'r, 'a, 'w, D: Chart<Context: CrowdContext>, O> {
    walker: &'r mut Walker<'a, 'w, D, O>,
    agents: Vec<AgentOf<D>>,
}

impl<D: Chart<Context: CrowdContext>, O> Drop for AgentGuard<'_, '_, '_, D, O> {
    fn drop(&mut self) {
        core::mem::swap(&mut self.walker.block.agents, &mut self.agents);
    }
}

impl<D: Chart<Context: CrowdContext>, O: Observer> Walker<'_, '_, D, O> {
    /// Sends `event` to the agents of `groups`, or else ticks them, where that can be batched. They have
    /// no stack. Empties the groups that it has served.
    #[inline]
    pub fn run_batches(&mut self, groups: &mut Groups, event: Option<&EventOf<D>>) {
        // A flock lends the host's arrays to one context at a time.
        if const { !D::Program::IS_STATIC && !O::HEARS_TICKS && !SnapshotOf::<D>::IS_ENABLED }
            && !self.call.program.outline().has(Features::VARYING_PHASES)
            && groups.iter().map(|(_, rows)| rows.len()).sum::<usize>() * MAX_AGENTS_PER_ROW
                >= self.block.agents.len()
        {
            let (call, agents) = (self.call, core::mem::take(&mut self.block.agents));
            let AgentGuard { walker, agents } = &mut AgentGuard { walker: self, agents };
            let contexts = agents.iter_mut().map(|agent| {
                D::Context::lend(agent, call.world, call.outbox, || {
                    unreachable!("a flock is not batched")
                })
            });
            walker.run_with_contexts(contexts, groups, event);
        }
    }

    #[inline(never)]
    fn run_with_contexts<'c, T: BorrowMut<ContextOf<'c, D>>>(
        &mut self,
        contexts: impl Iterator<Item = T>,
        groups: &mut Groups,
        event: Option<&EventOf<D>>,
    ) {
        // A context with a destructor may hold a lock on the world, so two must not exist at once.
        if const { !core::mem::needs_drop::<T>() && size_of::<T>() <= MAX_CONTEXT_SIZE } {
            let mut owners = ArrayVec::<T, BLOCK_LEN>::new();
            owners.extend(contexts);
            let mut contexts = ArrayVec::<_, BLOCK_LEN>::new();
            contexts.extend(owners.iter_mut().map(T::borrow_mut));
            groups.retain(|leaf, rows| !self.try_run_group(leaf, rows, &mut contexts, event));
        }
    }

    /// Returns `false`, having done nothing, if a call in `leaf` is more than its lists.
    fn try_run_group(
        &mut self,
        leaf: StateId,
        mut rows: &mut [u16],
        contexts: &mut [&mut ContextOf<'_, D>],
        event: Option<&EventOf<D>>,
    ) -> bool {
        let (program, outline) = (self.call.program, self.call.program.outline());
        let Some(hooks) = program.get_leaf_program(leaf) else { return false };
        let lists = match event {
            _ if outline.node(leaf).chain_features.intersects(Features::EVENTLESS) => return false,
            // The probes do not ask suspended sequences.
            Some(_) if outline.countdowns.iter().any(|row| row.kind == CountdownKind::Latch) => {
                return false;
            }
            Some(_) => [&None, &hooks.event_probes],
            None if needs_tick(outline, leaf) => [&hooks.updates, &hooks.tick_probes],
            None => return false,
        };
        for list in lists {
            for link in core::iter::successors(list.as_deref(), |link| link.get_next()) {
                let mut start = 0;
                // A row that interrupts the batch finishes its call alone, and is removed.
                while let Some(Interruption { offset, answer, pending }) =
                    link.run_batch(self.borrow_batch(event), &rows[start..], contexts)
                {
                    start += offset;
                    rows.swap(start, rows.len() - 1);
                    let row = usize::from(
                        *rows.split_off_last_mut().expect("it has the interrupting row"),
                    );
                    let mut machines = self.borrow_rows(false).machines;
                    let mut interpreter = machines.open(row);
                    (interpreter.runtime.call.pending, interpreter.runtime.call.event) =
                        (pending, event.into());
                    let result = interpreter.finish_interrupted(leaf, link, answer, contexts[row]);
                    self.close_row(row, false, result);
                }
            }
        }
        self.current_row = NO_ROW;
        if let Some(event) = event {
            for &row in &*rows {
                if let Some(observer) = self.block.machines.observers.get_mut(usize::from(row)) {
                    observer.observe(outline, Record::Call(Call::Send(event)));
                    observer.observe(outline, Record::Ignored(event));
                }
            }
        }
        true
    }

    #[inline]
    fn borrow_batch<'b>(&'b mut self, event: Option<&'b EventOf<D>>) -> Batch<'b, D::Program> {
        let machines = &mut self.block.machines;
        Batch {
            program: self.call.program,
            headers: &mut machines.headers,
            words: &mut machines.words,
            data: &mut machines.data,
            queues: self.queues,
            clock: self.call.clock,
            dt: self.call.dt,
            event,
            current_row: &mut self.current_row,
        }
    }
}
