//! The machine as a component.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use bevy_ecs::component::{ComponentCloneBehavior, Mutable, StorageType};
use bevy_ecs::prelude::*;
use hfsm_core::{
    Chart, Definition, Error, EventOf, LoadError, Loss, Machine, Named, Observer, Outline, Record,
    Save, SaveError,
};

use crate::Journal;
use crate::charts::ChartEntry;
use crate::cloning::clone_or_move;
use crate::mapping::map_value;

/// One entity's machine. It dereferences to a [`Machine`], for `is_in`, `leaf` and the like.
///
/// It starts when its [`ChartPlugin`](crate::ChartPlugin) first drives it. Despawning the entity, or
/// removing or replacing the component, exits every state. A tick counts as a change to the component
/// only if a state enters or leaves.
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, type_path = false), reflect(Clone))]
pub struct StateMachine<D: Chart<Name: Send + Sync>> {
    pub(crate) machine: Machine<D, Journal<D>>,
    /// `None` until a plugin has seen the machine.
    pub(crate) entry: Option<Arc<ChartEntry<D>>>,
}

impl<D: Chart<Name: Send + Sync>> Component for StateMachine<D> {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Mutable;

    fn clone_behavior() -> ComponentCloneBehavior {
        ComponentCloneBehavior::Custom(clone_or_move::<D>)
    }

    fn map_entities<M: EntityMapper>(this: &mut Self, mapper: &mut M) {
        this.machine.visit_values_mut(|value| map_value(value, mapper));
        for event in this.machine.observer_mut().get_events_mut() {
            map_value(event, mapper);
        }
    }
}

impl<D: Chart<Name: Send + Sync>> StateMachine<D> {
    /// A machine of `chart` that has not started.
    pub fn new<T: Definition<Chart = D>>(chart: T) -> Self
    where
        D: Chart<Definition = T>,
    {
        Machine::new(chart).into()
    }

    /// Queues `event`. The machine gets its events in order, before whatever it does next.
    pub fn send(&mut self, event: EventOf<D>) {
        self.machine.observer_mut().queue_event(event);
    }

    /// The data or the behavior of `state`, if it is a `T` and the state is active or suspended.
    pub fn data_mut<T: 'static>(&mut self, state: impl Named) -> Option<&mut T> {
        self.machine.data_mut(state)
    }

    /// A copy with the same queued events. Fails as [`Machine::try_clone`] does.
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self { machine: self.machine.try_clone()?, entry: self.entry.clone() })
    }

    /// A copy of the machine, whose observer holds the queued events. `From` makes it a component again,
    /// which then handles them.
    pub fn to_machine(&self) -> Machine<D, QueuedEvents<EventOf<D>>> {
        let events = self.machine.observer().get_events().to_vec();
        self.machine.clone().observed_by(QueuedEvents(events))
    }

    /// [`Machine::save`] with the queued events. While there are any, the chart needs `save_events`.
    pub fn save(&self) -> Result<Save, SaveError> {
        let events = self.machine.observer().get_events();
        self.machine.save_with_queued_events(events.iter().map(|event| &**event))
    }

    /// [`Machine::load`] with the queued events.
    pub fn load<T: Definition<Chart = D>>(chart: T, save: &Save) -> Result<Self, LoadError>
    where
        D: Chart<Definition = T>,
    {
        let (save, events) = save.split_queued_events(&chart)?;
        let mut loaded = Self::from(Machine::load(chart, &save)?);
        let lost = loaded.queue_loaded_events(events);
        if lost.is_empty() { Ok(loaded) } else { Err(LoadError::Misfit(lost)) }
    }

    /// Queues the events that could be read, and returns the losses of the others.
    pub(crate) fn queue_loaded_events(
        &mut self,
        events: Vec<Result<EventOf<D>, Loss>>,
    ) -> Vec<Loss> {
        events.into_iter().filter_map(|event| event.map(|event| self.send(event)).err()).collect()
    }
}

/// Panics where [`StateMachine::try_clone`] fails.
impl<D: Chart<Name: Send + Sync>> Clone for StateMachine<D> {
    fn clone(&self) -> Self {
        Self { machine: self.machine.clone(), entry: self.entry.clone() }
    }
}

/// Takes over a machine as it is, such as one that was loaded from a save. No hook runs.
impl<D: Chart<Name: Send + Sync>> From<Machine<D>> for StateMachine<D> {
    fn from(machine: Machine<D>) -> Self {
        Self { machine: machine.observed_by(Journal::new()), entry: None }
    }
}

/// Takes over a copy from [`StateMachine::to_machine`]. No hook runs.
impl<D: Chart<Name: Send + Sync>> From<Machine<D, QueuedEvents<EventOf<D>>>> for StateMachine<D> {
    fn from(machine: Machine<D, QueuedEvents<EventOf<D>>>) -> Self {
        let journal = Journal::with_events(&machine.observer().0);
        Self { machine: machine.observed_by(journal), entry: None }
    }
}

/// A derived chart needs no value, so its machine can be a required component.
impl<D: Chart<Name: Send + Sync, Definition: Default>> Default for StateMachine<D> {
    fn default() -> Self {
        Machine::<D>::default().into()
    }
}

impl<D: Chart<Name: Send + Sync>> Deref for StateMachine<D> {
    type Target = Machine<D, Journal<D>>;

    fn deref(&self) -> &Self::Target {
        &self.machine
    }
}

impl<D: Chart<Name: Send + Sync>> fmt::Debug for StateMachine<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateMachine")
            .field("machine", &self.machine)
            .field("queued_events", &self.machine.observer().get_events())
            .finish()
    }
}

/// The observer of a copy from [`StateMachine::to_machine`]. It only holds the events that were queued.
#[derive(Debug)]
pub struct QueuedEvents<E>(Vec<Arc<E>>);

impl<E> QueuedEvents<E> {
    /// The events, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &E> {
        self.0.iter().map(|event| &**event)
    }
}

impl<E> Clone for QueuedEvents<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<E> Observer for QueuedEvents<E> {
    const HEARS_TICKS: bool = false;

    fn observe(&mut self, _: &Outline, _: Record<'_>) {}
}
