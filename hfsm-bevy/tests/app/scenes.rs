//! Machines in scenes of `bevy_world_serialization`.

use std::time::Duration;

use bevy_app::App;
use bevy_asset::{AssetPath, AssetServer, LoadFromPath, UntypedHandle};
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_world_serialization::serde::WorldDeserializer;
use bevy_world_serialization::{DynamicWorld, DynamicWorldBuilder};
use hfsm_bevy::{ChartPlugin, Ecs, Fault, Migrated, StateMachine, TimeScale};
use hfsm_core::{ContextOf, LoadError, Statechart, Step};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

use crate::rig::*;

fn extract_scene(app: &App, entities: &[Entity]) -> DynamicWorld {
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(app.world(), &registry);
    builder.extract_entities(entities.iter().copied()).build()
}

fn save_scene(app: &App, entities: &[Entity]) -> Result<String, ron::Error> {
    extract_scene(app, entities).serialize(&app.world().resource::<AppTypeRegistry>().read())
}

struct HandleLoader(Option<AssetServer>);

impl LoadFromPath for HandleLoader {
    fn load_from_path_erased(
        &mut self,
        id: std::any::TypeId,
        path: AssetPath<'static>,
    ) -> UntypedHandle {
        self.0.as_mut().unwrap().load_from_path_erased(id, path)
    }
}

fn parse_scene(app: &App, text: &str) -> DynamicWorld {
    let type_registry = &app.world().resource::<AppTypeRegistry>().read();
    let load_from_path = &mut HandleLoader(app.world().get_resource().cloned());
    let mut deserializer = ron::Deserializer::from_str(text).unwrap();
    WorldDeserializer { type_registry, load_from_path }.deserialize(&mut deserializer).unwrap()
}

/// Returns the new entity for each of `entities`. None has its old id.
fn spawn_scene<const N: usize>(
    app: &mut App,
    scene: &DynamicWorld,
    entities: [Entity; N],
) -> [Entity; N] {
    (0..100).for_each(|_| _ = app.world_mut().spawn_empty());
    let mut map = EntityHashMap::new();
    scene.write_to_world(app.world_mut(), &mut map).unwrap();
    assert!(entities.iter().all(|entity| map[entity] != *entity));
    entities.map(|entity| map[&entity])
}

fn load_scene<const N: usize>(app: &mut App, text: &str, entities: [Entity; N]) -> [Entity; N] {
    spawn_scene(app, &parse_scene(app, text), entities)
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Armor(i32);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(StateMachine<Fighter>)]
struct Enemy;

#[derive(Component, Default)]
struct Fighting;

#[derive(MapEntities, Clone, Debug, Serialize, Deserialize)]
enum Order {
    Attack(#[entities] Entity),
    Taunt(#[entities] Entity),
    Curse(#[entities] Entity),
}

#[derive(MapEntities, Clone, Serialize, Deserialize)]
struct Target(#[entities] Entity);

#[derive(hfsm_core::Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Life, rule = Statechart, save_events)]
#[chart(context = Ecs<(), (Query<'static, 'static, &'static mut Armor>, ResMut<'static, Log>), Order>)]
enum Fighter {
    #[state(on(Life::Enter, |cx, _| cx.world.1.0.push("idle".into())))]
    #[state(on_event(Order::Attack(_), Combat))]
    Idle,
    #[state(data(Target, begin_combat), save, on_event(Order::Attack(_), stay))]
    #[state(on_event(Order::Taunt(victim), stay, action = |cx, _| damage(cx, *victim, 1)))]
    #[state(on_event(Order::Curse(victim), stay, action = |cx, _| damage(cx, *victim, 100)))]
    Combat,
    #[state(parent = Combat, after(Duration::from_millis(500), Strike))]
    Windup,
    #[state(parent = Combat, after(Duration::from_millis(200), Windup))]
    #[state(on(Life::Enter, |cx, step| damage(cx, step.data::<Target>(Self::Combat).unwrap().0, 10)))]
    Strike,
}

fn begin_combat(_: &mut ContextOf<Fighter>, step: &mut Step<Order>) -> Result<Target, Order> {
    let Some(&Order::Attack(target)) = step.event() else { unreachable!() };
    step.raise_after(Duration::from_millis(900), Order::Curse(target));
    Ok(Target(target))
}

fn damage(cx: &mut ContextOf<Fighter>, victim: Entity, amount: i32) {
    cx.world.0.get_mut(victim).unwrap().0 -= amount;
}

fn create_arena() -> App {
    let plugin = ChartPlugin::new(Fighter::chart()).marker::<Fighting>(Fighter::Combat);
    let mut app = steady_app();
    app.init_resource::<Log>().register_type::<Armor>().register_type::<Enemy>();
    app.add_plugins(plugin.reflect().map_entities::<Target>().map_entities::<Order>());
    app
}

/// An enemy 300 ms into its windup, with a delayed and a queued event, and its target.
fn create_fight() -> (App, [Entity; 2]) {
    let mut app = create_arena();
    let player = app.world_mut().spawn(Armor(1000)).id();
    let enemy = app.world_mut().spawn((Enemy, TimeScale(1.0))).id();
    let send = |app: &mut App, order| {
        app.world_mut().get_mut::<StateMachine<Fighter>>(enemy).unwrap().send(order);
    };
    send(&mut app, Order::Attack(player));
    (0..3).for_each(|_| app.update());
    send(&mut app, Order::Taunt(player));
    (app, [enemy, player])
}

fn assert_fight_continues(app: &mut App, [enemy, player]: [Entity; 2]) {
    assert!(app.world().entity(enemy).contains::<Fighting>());
    assert_eq!(app.world().get(enemy), Some(&TimeScale(1.0)));
    let armor = [(); 9].map(|()| {
        app.update();
        app.world().get::<Armor>(player).unwrap().0
    });
    assert_eq!(armor, [999, 989, 989, 989, 989, 889, 889, 889, 879]);
}

#[test]
fn fight_survives_a_round_trip_through_text_with_its_target_timers_and_events() {
    let (mut original, entities) = create_fight();
    let text = save_scene(&original, &entities).unwrap();
    assert!(text.contains("\"hfsm_bevy::StateMachine<app::scenes::Fighter>\""), "{text}");
    assert_fight_continues(&mut original, entities);

    let mut app = create_arena();
    let entities = load_scene(&mut app, &text, entities);
    assert_fight_continues(&mut app, entities);
    assert_eq!(app.world().resource::<Log>().0, [""; 0], "the required machine has started");
}

#[test]
fn scene_in_memory_spawns_any_number_of_fights() {
    let (mut app, entities) = create_fight();
    let scene = extract_scene(&app, &entities);
    for _ in 0..2 {
        let entities = spawn_scene(&mut app, &scene, entities);
        assert_fight_continues(&mut app, entities);
    }
}

#[test]
fn parsed_scene_can_be_written_and_loaded_again() {
    let (mut app, entities) = create_fight();
    let scene = parse_scene(&app, &save_scene(&app, &entities).unwrap());
    let text = scene.serialize(&app.world().resource::<AppTypeRegistry>().read()).unwrap();
    let entities = load_scene(&mut app, &text, entities);
    assert_fight_continues(&mut app, entities);
}

/// A scene has no `Health`, which is not reflected.
fn load_guard(rig: &mut Rig, text: &str, entity: Entity) -> Entity {
    let [entity] = load_scene(&mut rig.app, text, [entity]);
    rig.world().entity_mut(entity).insert(Health(10));
    entity
}

#[test]
fn scene_of_an_older_chart_is_salvaged_with_mapped_data_and_its_events() {
    let create_rig = |leaf| {
        let mut states = States::new();
        states.save_events();
        let alive = states.add("Alive");
        alive.data(|cx, _| Ok(Target(cx.entity))).cloned().saved();
        alive.on_match(|_| true, hfsm_core::To::STAY).action(take_damage);
        states.add(leaf).parent("Alive").on(Life::Enter, |cx, step| {
            let is_mapped = step.data::<Target>("Alive").unwrap().0 == cx.entity;
            cx.world.0.push(format!("+{} {is_mapped}", step.state()));
        });
        Rig::with(&states, |plugin| {
            plugin.reflect().map_entities::<Target>().marker::<Fighting>(leaf)
        })
    };
    let mut rig = create_rig("Idle");
    let entity = rig.started();
    rig.hit(entity, 1);
    let text = save_scene(&rig.app, &[entity]).unwrap();

    let mut rig = create_rig("Look");
    rig.app.add_observer(|moved: On<Migrated>, mut log: ResMut<Log>| {
        log.0.push(format!("{:?}", moved.migration.lost));
    });
    let entity = load_guard(&mut rig, &text, entity);
    rig.hit(entity, 2);
    assert_eq!([rig.frame(), rig.frame()], [r#"+Look true [Removed("Idle")] hit 1 hit 2"#, ""]);
    assert_eq!(rig.machine(entity).time_in("Alive"), Some(3 * FRAME));
    assert!(rig.world().entity(entity).contains::<Fighting>());
}

#[test]
fn charts_of_one_type_are_told_apart_by_name() {
    let create_chart = || guard().chart(Statechart).unwrap();
    let (mut rig, elite) = (Rig::with(&guard(), ChartPlugin::reflect), create_chart());
    rig.app.add_plugins(ChartPlugin::new(elite.clone()).reflect_as("elite"));
    let entity = rig.world().spawn(Brain::new(elite.clone())).id();
    let text = save_scene(&rig.app, &[entity]).unwrap();
    let loaded = load_guard(&mut rig, &text, entity);
    assert!(hfsm_core::Definition::is_same(&elite, rig.machine(loaded).chart()));

    let stranger = rig.world().spawn(Brain::new(create_chart())).id();
    let error = save_scene(&rig.app, &[stranger]).unwrap_err().to_string();
    assert!(error.contains("give that chart a `ChartPlugin` with `reflect_as`"), "{error}");
}

#[test]
#[should_panic = "give each its own name with `reflect_as`"]
fn two_reflected_charts_of_one_name_are_refused() {
    let plugin = ChartPlugin::new(guard().chart(Statechart).unwrap()).reflect();
    Rig::with(&guard(), ChartPlugin::reflect).app.add_plugins(plugin);
}

#[test]
fn machine_that_cannot_be_loaded_is_reported_once_and_stays_in_the_next_scene() {
    let mut original = Rig::with(&guard(), |plugin| plugin.reflect_as("elite"));
    let entity = original.started();
    let text = save_scene(&original.app, &[entity]).unwrap();

    let mut rig = Rig::with(&guard(), ChartPlugin::reflect).catching_errors();
    let unknown = load_guard(&mut rig, &text, entity);
    load_guard(&mut rig, &text.replace("elite", "").replace("Idle", "Walk"), entity);
    assert_eq!([rig.frame(), rig.frame()], ["", ""]);
    let faults = Vec::from_iter(rig.errors().into_iter().map(|(_, error)| error.fault));
    let [Fault::UnknownChart(missing), Fault::Load(error)] = &faults[..] else {
        panic!("{faults:?}")
    };
    assert_eq!(&**missing, r#"a `ChartPlugin` with `reflect_as("elite")`"#);
    assert!(matches!(**error, LoadError::Damaged { .. }));

    let text = save_scene(&rig.app, &[unknown]).unwrap();
    (0..200).for_each(|_| _ = original.world().spawn_empty());
    let loaded = load_guard(&mut original, &text, unknown);
    assert!(original.machine(loaded).is_in("Idle"));
}

#[test]
fn scene_with_data_that_is_not_saveable_fails_with_the_name_of_the_state() {
    let mut states = States::new();
    states.add("Online").data(|_, _| Ok(7_u8)).cloned();
    let mut rig = Rig::with(&states, ChartPlugin::reflect);
    let entity = rig.started();
    let error = save_scene(&rig.app, &[entity]).unwrap_err().to_string();
    assert!(error.contains("the data of `Online` cannot be saved"), "{error}");
}

#[cfg(feature = "asset")]
#[test]
fn machine_of_a_file_continues_once_the_file_has_loaded() {
    use crate::assets::*;

    let directory = create_directory(&[("guard.toml", GUARD)]);
    let mut rig = create_file_rig(&directory, ChartPlugin::reflect);
    let entity = spawn_from_file(&mut rig, "guard.toml");
    wait_for_state(&mut rig, entity, "Idle");
    rig.switch(entity, "Walk");
    rig.hit(entity, 1);
    let (text, age) =
        (save_scene(&rig.app, &[entity]).unwrap(), rig.machine(entity).time_in("Patrol"));

    let mut rig = create_file_rig(&directory, |plugin| plugin.reflect().marker::<Resting>("Walk"));
    let entity = load_guard(&mut rig, &text, entity);
    rig.hit(entity, 2);
    wait_for_state(&mut rig, entity, "Walk");
    assert_eq!(rig.log(), "hit 1 hit 2");
    assert_eq!(rig.machine(entity).time_in("Patrol"), age.map(|age| age + FRAME));
    assert!(rig.world().entity(entity).contains::<Resting>());
}
