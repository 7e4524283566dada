//! What a machine tells about itself.

use core::any::Any;
use core::time::Duration;

use super::Machine;
use crate::chart::{Outline, StateId};
use crate::name::{Name, Named};
use crate::observer::Observer;
use crate::program::{Chart, Definition, EventOf, Program};
use crate::runtime::{
    CallState, Configuration, PostponedEvent, QueueAccess, Slots, Status, View, Visit,
};

/// Looking at a machine. A name that the chart lacks counts as a state that is not active.
impl<D: Chart, O> Machine<D, O> {
    /// Whether `state` is active.
    #[inline]
    pub fn is_in(&self, state: impl Named) -> bool {
        self.outline().find(state).is_some_and(|state| self.configuration().is_active(state))
    }

    /// The deepest active state; with regions, that of the first. `None` before the start and after a stop.
    #[inline]
    pub fn leaf(&self) -> Option<D::Name> {
        self.name_of(self.header.leaf())
    }

    /// The name of [`leaf`](Self::leaf) as text. In a derived chart this names a step of a sequence or a
    /// state of a sub-chart, where `leaf` gives the variant around it.
    pub fn leaf_name(&self) -> Option<&Name> {
        self.header.leaf().unless_root().map(|leaf| self.outline().name(leaf))
    }

    /// The deepest active state of each region, in document order.
    pub fn leaves(&self) -> impl Iterator<Item = D::Name> {
        self.configuration().leaves(StateId::ROOT).filter_map(|state| self.name_of(state))
    }

    /// All active states in document order, so parent before child.
    pub fn active(&self) -> impl Iterator<Item = D::Name> {
        self.active_ids()
            .filter(|&state| D::has_name(state))
            .filter_map(|state| self.name_of(state))
    }

    /// [`active`](Self::active) as ids of the [`outline`](Self::outline). It includes the root if that has hooks or edges, and the
    /// steps and nested states of a derived chart, which have no variant.
    pub fn active_ids(&self) -> impl Iterator<Item = StateId> {
        self.configuration().active_states()
    }

    /// The states that pushes have suspended, from the oldest push to the latest.
    pub fn suspended(&self) -> impl Iterator<Item = D::Name> {
        self.queues
            .view_stack(self.outline())
            .frames()
            .flat_map(|frame| frame.states())
            .filter(|&state| D::has_name(state))
            .filter_map(|state| self.name_of(state))
    }

    /// How long `state` has been active, not counting time spent suspended. `None` if it is neither.
    pub fn time_in(&self, state: impl Named) -> Option<Duration> {
        let state = self.outline().find(state)?;
        #[cfg(feature = "testing")]
        self.queues.log_read(crate::runtime::Read::Age(state));
        Some(Duration::from_nanos(self.find_visit(state)?.age()))
    }

    /// The data or the [`Behavior`](crate::Behavior) value of `state`, if it is a `T` and the state is active or suspended.
    pub fn data<T: 'static>(&self, state: impl Named) -> Option<&T> {
        let state = self.outline().find(state)?;
        let (_, data) = self.find_visit(state).and(D::Program::view_memory(&self.memory))?;
        data.get(state)?.downcast_ref()
    }

    /// [`data`](Self::data), to change.
    pub fn data_mut<T: 'static>(&mut self, state: impl Named) -> Option<&mut T> {
        let state = self.outline().find(state).filter(|&state| self.find_visit(state).is_some())?;
        let (_, data) = self.chart.program().open_memory(&mut self.memory);
        data.get_mut(state)?.downcast_mut()
    }

    /// Calls `visit` with the data of the root and of each active or suspended state, and with each deferred
    /// or delayed event. A host can so remap the ids that they hold after a load.
    pub fn visit_values_mut(&mut self, mut visit: impl FnMut(&mut dyn Any)) {
        for state in self.outline().states() {
            if self.status() == Status::Running && self.find_visit(state).is_some() {
                let (_, data) = self.chart.program().open_memory(&mut self.memory);
                data.get_mut(state).into_iter().for_each(&mut visit);
            }
        }
        let events = self.queues.postponed_mut().into_iter().flat_map(|events| events.iter_mut());
        events.for_each(|event| visit(event));
    }

    /// The deferred events, oldest first.
    pub fn deferred_events(&self) -> impl Iterator<Item = &EventOf<D>> {
        self.get_postponed_events().filter(|event| !event.is_delayed).map(|event| event.event)
    }

    /// The delayed events in the order of firing, each with the time that is left.
    pub fn delayed_events(&self) -> impl Iterator<Item = (Duration, &EventOf<D>)> {
        self.get_postponed_events()
            .filter(|event| event.is_delayed)
            .filter_map(|event| Some((event.get_remaining()?, event.event)))
    }

    /// The leaf that the last switch left. Restarting a leaf does not count.
    pub fn previous(&self) -> Option<D::Name> {
        #[cfg(feature = "testing")]
        self.queues.log_read(crate::runtime::Read::Previous);
        self.name_of(self.configuration().previous_near(StateId::ROOT))
    }

    /// The target of the parked request.
    pub fn parked(&self) -> Option<D::Name> {
        self.name_of(self.queues.parked()?.target)
    }

    /// Whether the machine is fresh, running, stopped or finished.
    pub fn status(&self) -> Status {
        self.header.status()
    }

    /// Whether a hook has panicked, after which every call fails with [`Error::Poisoned`](crate::Error::Poisoned).
    pub fn is_poisoned(&self) -> bool {
        self.header.is_in_call()
    }

    /// The chart that this machine runs.
    pub fn chart(&self) -> &D::Definition {
        &self.chart
    }

    /// The states and edges of that chart.
    #[inline]
    pub fn outline(&self) -> &Outline {
        self.chart.outline()
    }

    /// This machine with `observer` in place of its present one.
    pub fn observed_by<P: Observer>(self, observer: P) -> Machine<D, P> {
        let Self { chart, header, clock, memory, queues, .. } = self;
        Machine { chart, header, clock, memory, queues, observer }
    }

    /// The observer.
    pub fn observer(&self) -> &O {
        &self.observer
    }

    /// The observer, to drain or to change.
    pub fn observer_mut(&mut self) -> &mut O {
        &mut self.observer
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn configuration(&self) -> Configuration<'_> {
        let words =
            D::Program::view_memory(&self.memory).map_or(&[][..], |(words, _)| words.as_ref());
        Configuration::new(self.outline(), &self.header, words, self.clock)
    }

    /// `None` for a machine that has never been called, and so has no words and data yet.
    pub(crate) fn view<'a>(
        &'a self,
        call: &'a CallState<'a, EventOf<D>>,
    ) -> Option<View<'a, D::Program>> {
        let (words, data) = D::Program::view_memory(&self.memory)?;
        Some(View {
            program: self.chart.program(),
            header: &self.header,
            words,
            data,
            queues: &self.queues,
            call,
        })
    }

    pub(crate) fn get_postponed_events(&self) -> impl Iterator<Item = PostponedEvent<&EventOf<D>>> {
        self.queues.postponed().into_iter().flat_map(|events| events.iter(self.clock))
    }

    /// The visit of `state`, if it is active or suspended.
    fn find_visit(&self, state: StateId) -> Option<Visit<'_>> {
        if self.configuration().is_active(state) {
            return Some(self.configuration().visit(state));
        }
        Some(self.queues.view_stack(self.outline()).find_suspended(state)?.visit(state))
    }

    #[inline]
    pub(super) fn name_of(&self, state: StateId) -> Option<D::Name> {
        state.unless_root().map(|state| D::name_at(self.outline(), state))
    }
}
