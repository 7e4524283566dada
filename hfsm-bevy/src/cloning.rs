//! Cloning and moving a machine with Bevy's `EntityCloner`.

use std::mem;

use bevy_ecs::entity::{ComponentCloneCtx, SourceComponent};
use bevy_ecs::prelude::*;
use hfsm_core::Chart;

use crate::StateMachine;
use crate::error::report;

pub(crate) fn clone_or_move<D: Chart<Name: Send + Sync>>(
    component: &SourceComponent,
    context: &mut ComponentCloneCtx,
) {
    let (source, target) = (context.source(), context.target());
    if context.moving() {
        return context.queue_deferred(move |world, mapper| {
            move_machine::<D>(world, source, target, mapper);
        });
    }
    match component.read().map(StateMachine::<D>::try_clone) {
        Some(Ok(copy)) => context.write_target_component(copy),
        Some(Err(error)) => context.queue_deferred(move |world, _| {
            report::<D>(&mut world.commands(), source, error.into());
        }),
        None => {}
    }
}

/// The cloner then removes the component from `source`, which exits its states. So it leaves a machine
/// there that has not started.
fn move_machine<D: Chart<Name: Send + Sync>>(
    world: &mut World,
    source: Entity,
    target: Entity,
    mut mapper: &mut dyn EntityMapper,
) {
    let Some(mut component) = world.get_mut::<StateMachine<D>>(source) else { return };
    let placeholder = StateMachine::new(component.chart().clone());
    let mut moved = mem::replace(&mut *component, placeholder);
    Component::map_entities(&mut moved, &mut mapper);
    world.entity_mut(target).insert(moved);
}
