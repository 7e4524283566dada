//! The loop over the rows of one leaf, which is compiled once for each leaf of a derived chart.

use core::borrow::BorrowMut;

use super::{LeafOperation, LeafResult, Rows};
use crate::crowd::CrowdContext;
use crate::crowd::sleep::needs_tick;
use crate::observer::Observer;
use crate::program::{Chart, Leaf, LeafVisitor};
use crate::runtime::{Pending, Storage};

/// A row that needs more than a loop over rows does, with what its call has done and has queued.
pub(super) type InterruptedRow = (usize, LeafResult, Pending);

/// Runs an operation on rows until one needs more than the loop does, and removes those from `rows`.
pub(super) struct RunOnGroup<'r, 'g, 'w, D: Chart<Context: CrowdContext>, O, T> {
    pub columns: Rows<'r, 'w, D, O>,
    pub rows: &'r mut &'g [u16],
    pub operation: &'r T,
    pub count: &'r mut usize,
}

impl<D: Chart<Context: CrowdContext>, O: Observer, T: LeafOperation<D>> LeafVisitor<D::Program>
    for RunOnGroup<'_, '_, '_, D, O, T>
{
    type Output = Option<InterruptedRow>;

    /// One function for each leaf, so that each loop has the registers to itself.
    #[inline(never)]
    fn visit<L: Leaf<D::Program>>(self, leaf: L) -> Self::Output {
        let (mut columns, mut rows, mut count) = (self.columns, *self.rows, 0);
        let mut next_row = rows.first().map_or(0, |&row| usize::from(row));
        let interruption = loop {
            let Some(&first) = rows.split_off_first() else { break None };
            // Loaded early, so that it need not wait for the stores of this row's hooks.
            let row =
                core::mem::replace(&mut next_row, usize::from(*rows.first().unwrap_or(&first)));
            let visitor = RunOnRow {
                columns: &mut columns,
                row,
                operation: self.operation,
                count: &mut count,
            };
            if let interruption @ Some(_) = visitor.visit(leaf) {
                break interruption;
            }
        };
        (*self.rows, *self.count) = (rows, count);
        interruption
    }
}

/// Runs an operation on one row.
pub(super) struct RunOnRow<'c, 'r, 'w, D: Chart<Context: CrowdContext>, O, T> {
    pub columns: &'c mut Rows<'r, 'w, D, O>,
    pub row: usize,
    pub operation: &'c T,
    pub count: &'c mut usize,
}

impl<D: Chart<Context: CrowdContext>, O: Observer, T: LeafOperation<D>> LeafVisitor<D::Program>
    for RunOnRow<'_, '_, '_, D, O, T>
{
    type Output = Option<InterruptedRow>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<L: Leaf<D::Program>>(self, leaf: L) -> Self::Output {
        let Self { columns, row, operation, count } = self;
        let (mut interpreter, mut cx) = columns.open(row);
        match operation.run_in_leaf(&mut interpreter, leaf, cx.borrow_mut()) {
            LeafResult::Unchanged => None,
            result @ LeafResult::Complete(counts) => {
                *count += usize::from(counts);
                let (program, leaf) =
                    (interpreter.runtime.program, interpreter.runtime.header.leaf());
                drop(cx);
                if !T::IS_TICK {
                    columns.sleep.wake_row(row);
                } else if !O::HEARS_TICKS && !needs_tick(program.outline(), leaf) {
                    return Some((row, result, Pending::NONE));
                }
                None
            }
            result => Some((row, result, interpreter.runtime.call.pending)),
        }
    }
}
