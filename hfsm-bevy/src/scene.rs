//! Machines in reflected scenes.
//!
//! A `StateMachine` is written as a [`SceneRecord`]. A deserializer has no chart, and that of a file may
//! take frames to load. So the record is read as a [`SavedMachine`], which the plugin later replaces.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::mem;

use bevy_app::{App, PreUpdate};
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent};
use bevy_ecs::system::{ParamBuilder, QueryParamBuilder};
use bevy_reflect::{CreateTypeData, Reflect, ReflectDeserialize, ReflectSerialize};
use hfsm_core::{Chart, LoadError, Machine, Save};
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};

use crate::announce::announce;
use crate::charts::{ChartEntry, Charts};
use crate::error::report;
use crate::inbox::Inbox;
use crate::machines::{allow_disabled, run_with_driver};
use crate::mapping::map_value;
use crate::replace::trigger_migrated;
use crate::schedule::{Stage, add_system};
use crate::type_path::impl_type_path;
use crate::{ChartPlugin, EcsChart, Fault, Journal, StateMachine, TimeScale};

impl<D: EcsChart> ChartPlugin<D> {
    /// Registers the [`StateMachine`] for reflection, so that scenes save and load it.
    ///
    /// State data and queued events must be saveable and `Clone`. Name the types among them that hold an
    /// `Entity` with [`map_entities`](Self::map_entities).
    pub fn reflect(self) -> Self {
        self.reflect_as("")
    }

    /// [`reflect`](Self::reflect) for one of several built charts of a type, which scenes tell apart by `name`.
    pub fn reflect_as(mut self, name: &str) -> Self {
        self.scene_name = Some(name.into());
        self
    }
}

/// Scenes hold these fields, so they cannot change.
#[derive(Clone, Serialize, Deserialize)]
struct SceneRecord {
    /// The name from `reflect_as`. `None` for the chart of the entity's `ChartHandle`.
    chart: Option<Box<str>>,
    /// Each entity as `save` holds it, and as the scene does. A scene is mapped before `save` can be read.
    entities: Vec<(Entity, Entity)>,
    save: Save,
}

impl SceneRecord {
    fn create_mapper(&self) -> EntityHashMap<Entity> {
        self.entities.iter().copied().collect()
    }
}

impl_type_path!(StateMachine);

impl<D: Chart<Name: Send + Sync>> Serialize for StateMachine<D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let chart = match self.entry.as_deref() {
            None => Some("".into()),
            Some(entry) if entry.is_for(self.chart()) && entry.settings.scene_name.is_some() => {
                get_scene_name(entry).map(Box::from)
            }
            Some(_) => {
                return Err(S::Error::custom(format_args!(
                    "a scene cannot name the chart of this `{}` machine; give that chart a `ChartPlugin` with `reflect_as`",
                    type_name::<D>()
                )));
            }
        };
        let save = self.save().map_err(S::Error::custom)?;
        let mut collector = EntityCollector(Vec::new());
        Component::map_entities(&mut self.try_clone().map_err(S::Error::custom)?, &mut collector);
        SceneRecord { chart, entities: collector.0, save }.serialize(serializer)
    }
}

/// `None` for a file, which its handle names.
fn get_scene_name<D: Chart>(entry: &ChartEntry<D>) -> Option<&str> {
    #[cfg(feature = "asset")]
    if entry.settings.asset.is_some() {
        return None;
    }
    entry.chart.as_ref().and(entry.settings.scene_name.as_deref())
}

struct EntityCollector(Vec<(Entity, Entity)>);

impl EntityMapper for EntityCollector {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0.push((source, source));
        source
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// A machine from a scene that waits for its chart, or that could not be loaded.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[component(map_entities)]
#[require(Inbox<D>)]
#[reflect(opaque, type_path = false)]
#[reflect(Component, Clone, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub(crate) struct SavedMachine<D: Chart<Name: Send + Sync>> {
    record: SceneRecord,
    /// Whether it has been reported. It stays, so that saving the scene again loses nothing.
    #[serde(skip)]
    has_failed: bool,
    #[serde(skip)]
    chart: PhantomData<fn() -> D>,
}

impl_type_path!(SavedMachine);

impl<D: Chart<Name: Send + Sync>> Clone for SavedMachine<D> {
    fn clone(&self) -> Self {
        Self { record: self.record.clone(), ..*self }
    }
}

impl<D: Chart<Name: Send + Sync>> MapEntities for SavedMachine<D> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.record
            .entities
            .iter_mut()
            .for_each(|(_, entity)| *entity = mapper.get_mapped(*entity));
    }
}

/// `name` is `None` in a plugin for files.
pub(crate) fn install<D: EcsChart>(app: &mut App, name: Option<&str>) {
    let entries = &app.world().resource::<Charts<D>>().entries;
    assert!(
        name.is_none() || entries.iter().all(|entry| get_scene_name(entry) != name),
        "scenes cannot tell two charts of the type `{}` apart; give each its own name with `reflect_as`",
        type_name::<D>()
    );
    if entries.iter().any(|entry| entry.settings.scene_name.is_some()) {
        return;
    }
    app.register_type::<TimeScale>()
        .register_type::<SavedMachine<D>>()
        .register_type::<StateMachine<D>>()
        .register_type_data::<StateMachine<D>, ReflectComponent>()
        .register_type_data::<StateMachine<D>, ReflectSerialize>();
    let deserialize = <ReflectDeserialize as CreateTypeData<SavedMachine<D>>>::create_type_data(());
    (app.world().resource::<AppTypeRegistry>().write().get_mut(TypeId::of::<StateMachine<D>>()))
        .expect("the type has just been registered")
        .insert(deserialize);

    // At once if possible, so that a machine that another component requires is replaced before it starts.
    app.add_observer(|inserted: On<Insert<SavedMachine<D>>>, mut commands: Commands| {
        let entity = inserted.entity;
        commands.queue(move |world: &mut World| _ = load_exactly::<D>(world, entity));
    });
    let system = (QueryParamBuilder::new(allow_disabled), ParamBuilder).build_system(
        |entities: Query<(Entity, &SavedMachine<D>)>, mut commands: Commands| {
            for (entity, _) in entities.iter().filter(|(_, saved)| !saved.has_failed) {
                commands.queue(move |world: &mut World| load_or_salvage::<D>(world, entity));
            }
        },
    );
    add_system::<D, _>(app, PreUpdate, Stage::UpdateMachines, system);
}

/// Returns the record of `entity` with its chart, or `None` while that is loading.
fn find_chart<D: EcsChart>(
    world: &World,
    entity: Entity,
) -> Result<Option<(&SceneRecord, D::Definition)>, Fault> {
    let Some(SavedMachine::<D> { record, .. }) = world.get(entity) else { return Ok(None) };
    let mut entries = world.resource::<Charts<D>>().entries.iter();
    let entry = match record.chart.as_deref() {
        Some(name) => {
            Some(entries.find(|entry| get_scene_name(entry) == Some(name)).ok_or_else(|| {
                Fault::UnknownChart(format!("a `ChartPlugin` with `reflect_as({name:?})`").into())
            })?)
        }
        #[cfg(feature = "asset")]
        None if let Some(crate::ChartHandle::<D>(handle)) = world.get(entity) => {
            entries.find(|entry| entry.settings.asset == Some(handle.id().untyped()))
        }
        None => return Err(Fault::UnknownChart("a `ChartHandle` on the entity".into())),
    };
    Ok(entry.and_then(|entry| entry.chart.clone()).map(|chart| (record, chart)))
}

/// Replaces the `SavedMachine` of `entity` with the machine, if its chart is there. Runs no hook of it.
fn load_exactly<D: EcsChart>(world: &mut World, entity: Entity) -> Result<(), Fault> {
    let Some((record, chart)) = find_chart::<D>(world, entity)? else { return Ok(()) };
    let mut machine = StateMachine::<D>::load(chart, &record.save)?;
    Component::map_entities(&mut machine, &mut record.create_mapper());
    world.entity_mut(entity).remove::<SavedMachine<D>>().insert(machine);
    Ok(())
}

fn load_or_salvage<D: EcsChart>(world: &mut World, entity: Entity) {
    let outcome = match load_exactly::<D>(world, entity) {
        Err(Fault::Load(error))
            if matches!(*error, LoadError::Misfit(_) | LoadError::Incomplete { .. }) =>
        {
            salvage::<D>(world, entity)
        }
        outcome => outcome,
    };
    if let Err(fault) = outcome {
        if let Some(mut saved) = world.get_mut::<SavedMachine<D>>(entity) {
            saved.has_failed = true;
        }
        report::<D>(&mut world.commands(), entity, fault);
    }
}

/// [`load_exactly`] for a chart that has changed since the save, which may have to enter states.
fn salvage<D: EcsChart>(world: &mut World, entity: Entity) -> Result<(), Fault> {
    let Some((record, chart)) = find_chart::<D>(world, entity)? else { return Ok(()) };
    let (mut mapper, (save, events)) =
        (record.create_mapper(), record.save.split_queued_events(&chart)?);
    // The context is that of an entity with a machine. Until the real one is there, it must get no event.
    let inbox = world.get_mut::<Inbox<D>>(entity).map(|mut inbox| mem::take(&mut inbox.0));
    world.entity_mut(entity).insert(StateMachine::<D>::new(chart.clone()));

    let mut outcome = Ok(());
    run_with_driver::<D>(world, |driver| {
        outcome = driver.drive(entity, |machine, cx| {
            let mut queue = StateMachine::<D>::new(chart.clone());
            let lost_events = queue.queue_loaded_events(events);
            Component::map_entities(&mut queue, &mut mapper);
            inbox.into_iter().flatten().for_each(|event| queue.send(event));

            let (salvaged, mut migration) =
                Machine::<D>::salvage_with(chart, &save, cx, |loaded| {
                    loaded.visit_values_mut(|value| map_value(value, &mut mapper));
                })?;
            let mut journal = mem::replace(machine.observer_mut(), Journal::new());
            journal.append_events(queue.observer().get_events());
            *machine = salvaged.observed_by(journal);
            migration.lost.extend(lost_events);
            cx.commands.entity(entity).try_remove::<SavedMachine<D>>();
            Ok(trigger_migrated(&mut cx.commands, entity, migration)?)
        });
        announce::<D>(&mut driver.commands, vec![entity]);
    });
    // Without its context the placeholder would start as if nothing had been saved.
    if let Ok(mut entity) = world.get_entity_mut(entity)
        && entity.contains::<SavedMachine<D>>()
    {
        entity.remove::<StateMachine<D>>();
    }
    outcome
}
