//! The tick on all cores.

use alloc::vec::Vec;
use core::time::Duration;

use super::block::{BLOCK_LEN, Block};
use super::snapshot::Snapshot;
use super::walker::{CallContext, Scratch};
use super::{
    Arrays, ArraysOf, Crowd, CrowdContext, CrowdError, Outbox, OutputOf, SlicesOf, WorldOf,
};
use crate::observer::Observer;
use crate::program::{Chart, Definition};

/// More shares than threads, so that one slow thread does not hold up the others.
const SHARES_PER_THREAD: usize = 8;

/// What the work on some neighbouring blocks needs, and what it yields.
pub(super) struct Share<D: Chart<Context: CrowdContext>> {
    scratch: Scratch<D>,
    output: Vec<OutputOf<D>>,
}

impl<D: Chart<Context: CrowdContext<Agent: Send, Output: Send>>, O: Observer + Send> Crowd<D, O> {
    /// [`tick`](Self::tick) on the threads of rayon's current pool, with the same result, down to the
    /// order of output and errors. Work is shared out in blocks of 1,024 agents.
    pub fn par_tick<'w>(&mut self, world: &WorldOf<'w, D>, dt: Duration) -> Result<(), CrowdError>
    where
        WorldOf<'w, D>: Sync,
    {
        if self.blocks.len() < 2 {
            return self.tick(world, dt);
        }
        self.begin_call(world);
        self.snapshot.invalidate_all();
        let (program, before) = (self.chart.program(), self.clock);
        let clock = before.advance(dt);
        self.clock = clock;

        let share_count = self.blocks.len().min(rayon::current_num_threads() * SHARES_PER_THREAD);
        self.shares
            .resize_with(share_count, || Share { scratch: Scratch::EMPTY, output: Vec::new() });
        let agent_count = self.len();
        let Self { blocks, shares, output, scratch, snapshot, .. } = self;
        let (merge, snapshot) = (Merge { shares, output, scratch }, &*snapshot);
        D::Context::with_slices(world, |slices| {
            run_shares(
                merge.shares,
                blocks,
                slices,
                &|Share { scratch, output }, blocks, slices| {
                    Outbox::fill(output, |outbox| {
                        let call = CallContext { program, world, outbox, snapshot, clock, dt };
                        call.for_each_block(blocks, slices, scratch, |walker, groups| {
                            walker.tick(groups, before, agent_count);
                        });
                    });
                },
            );
        });
        drop(merge);
        self.take_failures()
    }
}

/// Divides `blocks`, and `slices` with them, evenly among `shares`, and calls `run_share` in parallel.
fn run_shares<D: Chart<Context: CrowdContext<Agent: Send, Output: Send>>, O: Send>(
    shares: &mut [Share<D>],
    blocks: &mut [Block<D, O>],
    mut slices: SlicesOf<'_, D>,
    run_share: &(impl Fn(&mut Share<D>, &mut [Block<D, O>], SlicesOf<'_, D>) + Sync),
) {
    if let [share] = shares {
        return run_share(share, blocks, slices);
    }
    let (share_count, first_share_count) = (shares.len(), shares.len() / 2);
    let first_block_count = blocks.len() * first_share_count / share_count;
    let (first_shares, shares) = shares.split_at_mut(first_share_count);
    let (first_blocks, blocks) = blocks.split_at_mut(first_block_count);
    let first_slices = ArraysOf::<D>::split_off(&mut slices, first_block_count * BLOCK_LEN);
    rayon::join(
        || run_shares(first_shares, first_blocks, first_slices, run_share),
        || run_shares(shares, blocks, slices, run_share),
    );
}

/// Dropping this appends the shares' output and errors to the crowd's, also if a hook has panicked.
struct Merge<'a, D: Chart<Context: CrowdContext>> {
    shares: &'a mut [Share<D>],
    output: &'a mut Vec<OutputOf<D>>,
    scratch: &'a mut Scratch<D>,
}

impl<D: Chart<Context: CrowdContext>> Drop for Merge<'_, D> {
    fn drop(&mut self) {
        for share in &mut *self.shares {
            self.output.append(&mut share.output);
            self.scratch.failures.append(&mut share.scratch.failures);
        }
    }
}
