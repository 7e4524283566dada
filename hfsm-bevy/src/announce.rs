//! Telling the world which states have entered and left.

use bevy_ecs::prelude::*;

use crate::change::{may_be_observed, trigger_change};
use crate::charts::Charts;
use crate::marker::MarkerUpdater;
use crate::{EcsChart, Journal, StateMachine};

/// Queues the command that brings the markers of `entities` up to date and triggers their changes.
pub(crate) fn announce<D: EcsChart>(commands: &mut Commands, entities: Vec<Entity>) {
    if entities.is_empty() {
        return;
    }
    commands.queue(move |world: &mut World| {
        let (mut markers, is_observed) =
            (MarkerUpdater::<D>::new(world), may_be_observed::<D>(world));
        for entity in entities {
            markers.update(world, entity);
            if !is_observed {
                edit_journal(world, entity, |journal: &mut Journal<D>| {
                    Some(journal.take_changes())
                });
                continue;
            }
            // One at a time: an observer may drive the machine, and its changes must come last.
            while let Some(change) = edit_journal(world, entity, Journal::<D>::take_oldest_change) {
                trigger_change::<D>(world, entity, change);
            }
        }
    });
}

/// [`announce`] for a machine that will be gone by the time the command runs.
pub(crate) fn announce_last<D: EcsChart>(
    commands: &mut Commands,
    entity: Entity,
    journal: &mut Journal<D>,
) {
    let changes = journal.take_changes();
    commands.queue(move |world: &mut World| {
        MarkerUpdater::<D>::new(world).update(world, entity);
        if may_be_observed::<D>(world) {
            changes.into_iter().for_each(|change| trigger_change::<D>(world, entity, change));
        }
    });
}

fn edit_journal<D: EcsChart, R>(
    world: &mut World,
    entity: Entity,
    edit: impl FnOnce(&mut Journal<D>) -> Option<R>,
) -> Option<R> {
    edit(world.get_mut::<StateMachine<D>>(entity)?.bypass_change_detection().machine.observer_mut())
}

/// Ticks record their changes only once something can observe them.
pub(crate) fn detect_observers<D: EcsChart>(world: &mut World) {
    if may_be_observed::<D>(world) {
        world.resource_mut::<Charts<D>>().is_observed = true;
    }
}
