//! Bringing entity events to their machines, also to those that are still to come.

use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use hfsm_core::{Chart, EventOf};

use crate::charts::Charts;
use crate::marker::MarkerUpdater;
use crate::{EcsChart, StateMachine};

/// The events for an entity whose machine waits for its chart.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Inbox<D: Chart>(pub Vec<EventOf<D>>);

impl<D: Chart> Default for Inbox<D> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Uses no query, which would leave disabled entities out.
pub(crate) fn queue_event<D: EcsChart>(
    world: &mut DeferredWorld,
    entity: Entity,
    create_event: impl FnOnce() -> D::Event,
) {
    if let Some(mut machine) = world.get_mut::<StateMachine<D>>(entity) {
        machine.bypass_change_detection().send(create_event());
    } else if let Some(mut inbox) = world.get_mut::<Inbox<D>>(entity) {
        inbox.0.push(create_event());
    }
}

/// Gives an inserted machine its entry, the events that have waited for it, and its markers: it may be
/// running, as after a load.
pub(crate) fn attach_inserted<D: EcsChart>(
    inserted: On<Insert<StateMachine<D>>>,
    mut world: DeferredWorld,
) {
    let entity = inserted.entity;
    let Some(component) = world.get::<StateMachine<D>>(entity) else { return };
    let charts = world.resource::<Charts<D>>();
    let (entry, has_markers) =
        (charts.find_entry(component).clone(), !charts.marker_components.is_empty());
    let inbox = world.get_mut::<Inbox<D>>(entity).map(|mut inbox| std::mem::take(&mut inbox.0));
    if let Some(mut component) = world.get_mut::<StateMachine<D>>(entity) {
        component.entry = Some(entry);
        inbox.into_iter().flatten().for_each(|event| component.send(event));
    }
    if has_markers {
        world.commands().queue(move |world: &mut World| {
            MarkerUpdater::<D>::new(world).update(world, entity);
        });
    }
}
