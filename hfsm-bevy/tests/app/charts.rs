//! Several built charts of one type.

use bevy_app::{FixedUpdate, PostUpdate};
use bevy_ecs::prelude::*;
use hfsm_bevy::{ChartPlugin, CurrentChart};
use hfsm_core::Statechart;

use crate::rig::*;

#[derive(Component, Default)]
struct Resting;
#[derive(Component, Default)]
struct Locked;

/// It has an `Idle` too, which is not the guard's.
fn create_door() -> Chart {
    let mut states = States::new();
    let idle = states.add("Idle").on(Life::Render, |cx, _| cx.world.0.push("render".into()));
    idle.on_match(|hit| hit.damage > 5, "Open");
    idle.on_match(|_| true, hfsm_core::To::STAY).action(take_damage);
    logged(&mut states, "Open");
    states.chart(Statechart).unwrap()
}

fn get_markers(rig: &mut Rig, entity: Entity) -> (bool, bool) {
    let entity = rig.world().entity(entity);
    (entity.contains::<Resting>(), entity.contains::<Locked>())
}

fn create_rig_with_door() -> (Rig, Chart, Entity) {
    let mut rig = Rig::with(&guard(), |plugin| {
        plugin.marker::<Resting>("Idle").phase(PostUpdate, Life::Render)
    });
    let chart = create_door();
    let plugin = ChartPlugin::new(chart.clone()).event(Hit::clone).phase(PostUpdate, Life::Render);
    rig.app.add_plugins(plugin.marker::<Locked>("Idle"));
    let door = rig.world().spawn((Health(10), Brain::new(chart.clone()))).id();
    (rig, chart, door)
}

#[test]
fn each_chart_has_its_own_markers() {
    let (mut rig, _, door) = create_rig_with_door();
    let guard = rig.started();
    assert_eq!(
        [guard, door].map(|entity| get_markers(&mut rig, entity)),
        [(true, false), (false, true)]
    );
}

#[test]
fn tick_phase_and_event_that_both_plugins_name_come_once() {
    let (mut rig, _, door) = create_rig_with_door();
    rig.hit(door, 1);
    assert_eq!(rig.frame(), "hit 1 render");
    assert_eq!(rig.machine(door).time_in("Idle"), Some(FRAME));
}

#[test]
fn second_chart_is_replaced_with_its_markers() {
    let (mut rig, old, door) = create_rig_with_door();
    let guard = rig.started();
    let new = create_door();
    rig.world().resource_mut::<CurrentChart<Chart>>().replace_chart(&old, new.clone());
    rig.frame();
    assert!(hfsm_core::Definition::is_same(&new, rig.machine(door).chart()));
    assert!(
        rig.machine(guard).is_in("Alive") && rig.new_machine().outline().find("Alive").is_some()
    );
    assert_eq!(get_markers(&mut rig, door), (false, true));
}

#[test]
fn chart_without_a_plugin_gets_the_markers_of_the_first() {
    let (mut rig, ..) = create_rig_with_door();
    let stranger = rig.world().spawn((Health(10), Brain::new(create_door()))).id();
    rig.frame();
    assert_eq!(get_markers(&mut rig, stranger), (true, false));
}

#[test]
#[should_panic = "share one tick, so give all their plugins the same `tick_in` and `parallel`"]
fn plugins_that_disagree_on_the_tick_are_refused() {
    Rig::new(&guard()).app.add_plugins(ChartPlugin::new(create_door()).tick_in(FixedUpdate));
}

#[test]
#[should_panic = "the app already has a `ChartPlugin` for this chart"]
fn second_plugin_for_the_same_chart_is_refused() {
    let (mut rig, chart, _) = create_rig_with_door();
    rig.app.add_plugins(ChartPlugin::new(chart));
}
