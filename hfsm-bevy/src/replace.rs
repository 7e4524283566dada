//! Moving live machines to a new chart.

use std::fmt::Debug;
use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_ecs::query::IterQueryData;
use bevy_ecs::system::SystemParam;
use hfsm_core::{Built, Chart, ContextOf, Definition, Error, Lifecycle, Machine, Migration};

use crate::announce::announce;
use crate::charts::{ChartEntry, Charts};
use crate::machines::run_with_driver;
use crate::{Ecs, EcsChart, Journal, StateMachine};

/// Only a built chart has `migrate`, which the plugin's generic systems cannot name.
pub(crate) type Migrate<D> = fn(
    &mut Machine<D, Journal<D>>,
    &mut ContextOf<D>,
    &<D as Chart>::Definition,
) -> Result<Migration, Error>;

/// The chart that the first [`ChartPlugin`](crate::ChartPlugin) of its type was given, or that has replaced it.
#[derive(Resource)]
pub struct CurrentChart<D: EcsChart> {
    chart: D::Definition,
    /// Every chart that was replaced since the machines last moved: any may have been spawned from.
    replacements: Vec<Replacement<D>>,
}

struct Replacement<D: EcsChart> {
    old: D::Definition,
    new: D::Definition,
    migrate: Migrate<D>,
}

/// The entity event for a machine that has moved to a replaced or reloaded chart, or that was loaded from
/// a scene into a chart that has changed.
#[derive(EntityEvent, Clone, PartialEq, Eq, Debug)]
pub struct Migrated {
    /// The entity that has the machine.
    pub entity: Entity,
    /// What it lost and gained on the way.
    pub migration: Migration,
}

impl<D: EcsChart> CurrentChart<D> {
    pub(crate) fn new(chart: D::Definition) -> Self {
        Self { chart, replacements: Vec::new() }
    }

    pub(crate) fn was_replaced(current: Res<Self>) -> bool {
        !current.replacements.is_empty()
    }

    /// A machine of this chart, to spawn.
    pub fn machine(&self) -> StateMachine<D> {
        StateMachine::new(self.chart.clone())
    }
}

impl<L, A, W, E> CurrentChart<Built<L, Ecs<A, W, E>>>
where
    L: Lifecycle,
    A: IterQueryData + 'static,
    W: SystemParam + 'static,
    E: Debug + Send + Sync + 'static,
{
    /// Replaces the chart. In the next `PreUpdate` its machines [migrate](Machine::migrate), and each
    /// gets a [`Migrated`]. Machines of other charts of the same type stay where they are.
    pub fn replace(&mut self, chart: Built<L, Ecs<A, W, E>>) {
        self.replace_chart(&self.chart.clone(), chart);
    }

    /// [`replace`](Self::replace) for any chart of this type. `new` takes over the markers of `old`.
    pub fn replace_chart(&mut self, old: &Built<L, Ecs<A, W, E>>, new: Built<L, Ecs<A, W, E>>) {
        let targets = self.replacements.iter_mut().map(|replacement| &mut replacement.new);
        for chart in targets.chain([&mut self.chart]).filter(|chart| chart.is_same(old)) {
            chart.clone_from(&new);
        }
        // A chart may come back, and its machines must not then move for ever.
        self.replacements.retain(|other| !other.old.is_same(&new) && !other.old.is_same(old));
        if !old.is_same(&new) {
            let migrate: Migrate<Built<L, Ecs<A, W, E>>> =
                |machine, cx, chart| machine.migrate(cx, chart);
            self.replacements.push(Replacement { old: old.clone(), new, migrate });
        }
    }
}

impl<D: EcsChart> Deref for CurrentChart<D> {
    type Target = D::Definition;

    fn deref(&self) -> &Self::Target {
        &self.chart
    }
}

pub(crate) fn apply_replacements<D: EcsChart>(
    mut current: ResMut<CurrentChart<D>>,
    mut charts: ResMut<Charts<D>>,
    machines: Query<(Entity, &StateMachine<D>)>,
    mut commands: Commands,
) {
    // A replacement stays while it has machines, since one may lack its components today.
    current.bypass_change_detection().replacements.retain(|Replacement { old, new, migrate }| {
        if let Some(index) = charts.entries.iter().position(|entry| entry.is_for(old)) {
            let entry = ChartEntry::new(Some(new.clone()), charts.entries[index].settings.clone());
            charts.set_entry(Some(index), entry, &mut commands);
        }
        let due = machines.iter().filter(|(_, machine)| old.is_same(machine.chart()));
        let moves = due.map(|(entity, machine)| (entity, machine, new));
        queue_migrations::<D>(&mut commands, moves, *migrate)
    });
}

/// Queues the command that moves each machine to the chart beside it. Returns `true` if there is any.
pub(crate) fn queue_migrations<'a, D: EcsChart>(
    commands: &mut Commands,
    moves: impl IntoIterator<Item = (Entity, &'a StateMachine<D>, &'a D::Definition)>,
    migrate: Migrate<D>,
) -> bool {
    // A poisoned machine cannot move, and reports that on each tick anyway.
    let moves = moves.into_iter().filter(|(_, machine, _)| !machine.is_poisoned());
    let moves = Vec::from_iter(moves.map(|(entity, _, chart)| (entity, chart.clone())));
    if moves.is_empty() {
        return false;
    }
    commands.queue(move |world: &mut World| {
        run_with_driver::<D>(world, |driver| {
            for (entity, chart) in &moves {
                driver.drive_and_report(*entity, |machine, cx| {
                    let migration = migrate(machine, cx, chart)?;
                    Ok(trigger_migrated(&mut cx.commands, *entity, migration)?)
                });
            }
            announce::<D>(&mut driver.commands, moves.iter().map(|&(entity, _)| entity).collect());
        });
    });
    true
}

/// Returns the error that a hook has caused on the way.
pub(crate) fn trigger_migrated(
    commands: &mut Commands,
    entity: Entity,
    migration: Migration,
) -> Result<(), Error> {
    let error = migration.error.clone();
    commands.trigger(Migrated { entity, migration });
    error.map_or(Ok(()), Err)
}
