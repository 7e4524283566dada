//! Behaviors in a built chart: a prototype in the state, and a copy in each machine.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;

use super::hook::{BoundActions, BoundQuery, create_probe_link};
use super::owned::OwnedAccess;
use crate::behavior::Behavior;
use crate::chart::{EdgeId, StateId};
use crate::context::Context;
use crate::lifecycle::Lifecycle;
use crate::name::Name;
use crate::program::create_link;
use crate::runtime::{Pair, Slots};
use crate::step::{Step, create_guard_step, with_hook_step};

/// A behavior's value with its type erased.
pub(crate) trait Value: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn Value>;
    /// Returns `false`, having done nothing, if the types differ.
    fn copy_from(&mut self, source: &dyn Value) -> bool;
}

impl<T: Any + Clone + Send + Sync> Value for T {
    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn Value) -> bool {
        (source as &dyn Any).downcast_ref().map(|source| self.clone_from(source)).is_some()
    }
}

pub(crate) struct Cell {
    pub state: StateId,
    pub value: Box<dyn Value>,
    /// Present if `value` is an [`Owned`](crate::runtime::Owned).
    pub owned: Option<&'static OwnedAccess>,
}

impl Clone for Cell {
    fn clone(&self) -> Self {
        Self { state: self.state, value: (*self.value).duplicate(), owned: self.owned }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.state, self.owned) = (source.state, source.owned);
        if !(*self.value).copy_from(&*source.value) {
            self.value = (*source.value).duplicate();
        }
    }
}

impl Slots for [Cell] {
    fn get(&self, state: StateId) -> Option<&dyn Any> {
        let Cell { value, owned, .. } =
            &self[self.binary_search_by_key(&state, |cell| cell.state).ok()?];
        owned.map_or(Some(&**value), |access| (access.get)(&**value))
    }

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any> {
        let Cell { value, owned, .. } =
            &mut self[self.binary_search_by_key(&state, |cell| cell.state).ok()?];
        match owned {
            Some(access) => (access.get_mut)(&mut **value),
            None => Some(&mut **value),
        }
    }

    fn can_clone(&self, state: StateId) -> bool {
        let cell =
            self.binary_search_by_key(&state, |cell| cell.state).ok().map(|index| &self[index]);
        cell.is_none_or(|cell| cell.owned.is_none_or(|access| (access.can_clone)(&*cell.value)))
    }
}

/// One machine's copies of the behaviors that take up space, in document order.
#[derive(Default)]
#[expect(clippy::box_collection, reason = "one word in a machine, where most charts have no data")]
pub struct Cells(Option<Box<Vec<Cell>>>);

impl Cells {
    pub(crate) fn new(cells: Vec<Cell>) -> Self {
        Self((!cells.is_empty()).then(|| Box::new(cells)))
    }

    /// Trades values with `other`, if `state` has one of the same type.
    pub(crate) fn swap(&mut self, state: StateId, other: &mut Cell) -> bool {
        let type_of = |cell: &Cell| (&*cell.value as &dyn Any).type_id();
        let cells = self.as_mut_slice();
        let index = cells.binary_search_by_key(&state, |cell| cell.state).ok();
        (index.filter(|&index| type_of(&cells[index]) == type_of(other)))
            .map(|index| core::mem::swap(&mut cells[index].value, &mut other.value))
            .is_some()
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[Cell] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub(crate) fn as_mut_slice(&mut self) -> &mut [Cell] {
        self.0.as_deref_mut().map_or(&mut [], Vec::as_mut_slice)
    }
}

impl Clone for Cells {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Slots for Cells {
    fn get(&self, state: StateId) -> Option<&dyn Any> {
        Slots::get(self.as_slice(), state)
    }

    fn get_mut(&mut self, state: StateId) -> Option<&mut dyn Any> {
        Slots::get_mut(self.as_mut_slice(), state)
    }

    fn can_clone(&self, state: StateId) -> bool {
        self.as_slice().can_clone(state)
    }
}

/// A [`Behavior`] with its type erased. `cell` is where a machine keeps its copy, unless it has no size.
pub(crate) trait Prototype<L: Lifecycle, C: Context>: Send + Sync {
    fn value(&self) -> Option<&dyn Value>;
    /// Applies [`Behavior::retune`] to `value`. Returns `false` if the behavior does not.
    fn retune_value(&self, value: &mut dyn Any) -> bool;
    fn bind_phase(
        self: Arc<Self>,
        state: StateId,
        cell: usize,
        phase: L,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C>;
    fn bind_check(self: Arc<Self>, state: StateId, cell: usize) -> BoundQuery<L, C, Option<Name>>;
    /// `check` as a link of a leaf's probes.
    fn bind_probe(
        self: Arc<Self>,
        state: StateId,
        cell: usize,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C>;
    fn bind_veto(self: Arc<Self>, state: StateId, cell: usize) -> BoundQuery<L, C, bool>;
    fn choose(
        &self,
        cell: usize,
        data: &Cells,
        cx: &mut C::Of<'_>,
        step: &Step<'_, C::Event>,
    ) -> Option<Name>;
}

const SAME_TYPE: &str = "a machine's cells are copies of its chart's prototypes";

#[inline]
fn get_value<'a, B: Any>(prototype: &'a B, cell: usize, data: &'a Cells) -> &'a B {
    if size_of::<B>() == 0 {
        return prototype;
    }
    (&*data.as_slice()[cell].value as &dyn Any).downcast_ref().expect(SAME_TYPE)
}

impl<L: Lifecycle, C: Context, B: Behavior<L, C>> Prototype<L, C> for B {
    fn value(&self) -> Option<&dyn Value> {
        (size_of::<B>() > 0).then_some(self)
    }

    fn retune_value(&self, value: &mut dyn Any) -> bool {
        let value: &mut B = value.downcast_mut().expect(SAME_TYPE);
        value.retune(self).map(|retuned| *value = retuned).is_some()
    }

    fn bind_phase(
        self: Arc<Self>,
        state: StateId,
        cell: usize,
        phase: L,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C> {
        create_link(
            #[inline(always)]
            move |runtime, transition, cx| {
                with_hook_step(runtime, state, transition, |step, data| {
                    if size_of::<B>() == 0 {
                        return B::clone(&self).execute(phase, cx, &mut step.with_data(data));
                    }
                    let (before, rest) = data.as_mut_slice().split_at_mut(cell);
                    let (own, after) = rest.split_first_mut().expect(SAME_TYPE);
                    let own: &mut B =
                        (&mut *own.value as &mut dyn Any).downcast_mut().expect(SAME_TYPE);
                    own.execute(phase, cx, &mut step.with_data(&mut Pair(before, after)));
                });
                None
            },
            next,
        )
    }

    fn bind_check(self: Arc<Self>, state: StateId, cell: usize) -> BoundQuery<L, C, Option<Name>> {
        Box::new(move |view, transition, cx| {
            get_value(&*self, cell, view.data)
                .check(cx, &create_guard_step(view, state, transition))
        })
    }

    fn bind_probe(
        self: Arc<Self>,
        state: StateId,
        cell: usize,
        next: BoundActions<L, C>,
    ) -> BoundActions<L, C> {
        create_probe_link(
            state,
            EdgeId(0),
            move |data, cx, step| get_value(&*self, cell, data).check(cx, step),
            next,
        )
    }

    fn bind_veto(self: Arc<Self>, state: StateId, cell: usize) -> BoundQuery<L, C, bool> {
        Box::new(move |view, transition, cx| {
            get_value(&*self, cell, view.data)
                .can_exit(cx, &create_guard_step(view, state, transition))
        })
    }

    fn choose(
        &self,
        cell: usize,
        data: &Cells,
        cx: &mut C::Of<'_>,
        step: &Step<'_, C::Event>,
    ) -> Option<Name> {
        Behavior::choose(get_value(self, cell, data), cx, step)
    }
}
