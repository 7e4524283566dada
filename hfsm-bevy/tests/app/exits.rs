//! Machines that go away.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use crate::rig::*;

const FAREWELL: &str = "-Idle -Alive Exited(Idle) Exited(Alive)";

fn log_after(act: impl FnOnce(&mut Rig, Entity)) -> String {
    let mut rig = Rig::new(&guard()).announcing();
    let entity = rig.started();
    act(&mut rig, entity);
    rig.world().flush();
    rig.log()
}

#[test]
fn despawn_exits_every_state() {
    assert_eq!(log_after(|rig, entity| _ = rig.world().despawn(entity)), FAREWELL);
}

#[test]
fn removal_exits_every_state_even_if_the_components_go_too() {
    let log =
        log_after(|rig, entity| _ = rig.world().entity_mut(entity).remove::<(Health, Brain)>());
    assert_eq!(log, FAREWELL);
}

#[test]
fn despawning_a_parent_exits_the_machine_of_its_child() {
    let log = log_after(|rig, entity| {
        let parent = rig.world().spawn_empty().add_child(entity).id();
        rig.world().despawn(parent);
    });
    assert_eq!(log, FAREWELL);
}

#[test]
fn disabled_entity_exits_too() {
    let log = log_after(|rig, entity| {
        rig.world().entity_mut(entity).insert(Disabled);
        rig.world().despawn(entity);
    });
    assert_eq!(log, FAREWELL);
}

#[test]
fn inserting_another_machine_exits_the_old_one_first() {
    let log = log_after(|rig, entity| {
        let machine = rig.new_machine();
        rig.world().entity_mut(entity).insert(machine);
        rig.app.update();
    });
    assert_eq!(log, format!("{FAREWELL} +Alive +Idle Entered(Alive) Entered(Idle)"));
}

#[test]
fn queued_events_arrive_before_the_exits() {
    let log = log_after(|rig, entity| {
        rig.hit(entity, 2);
        rig.world().despawn(entity);
    });
    assert_eq!(log, format!("hit 2 {FAREWELL}"));
}

#[test]
fn suspended_states_exit_too() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    rig.drive(entity, |machine, cx| machine.push(cx, "Walk")).unwrap();
    rig.world().despawn(entity);
    assert_eq!(rig.log(), "+Walk -Walk -Idle -Alive");
}

#[test]
fn machine_that_has_not_started_or_has_stopped_exits_nothing() {
    let mut rig = Rig::new(&guard());
    let stopped = rig.started();
    rig.drive(stopped, |machine, cx| machine.stop(cx)).unwrap();
    assert_eq!(rig.log(), "-Idle -Alive");
    for entity in [stopped, rig.spawn()] {
        rig.world().despawn(entity);
    }
    assert_eq!(rig.log(), "");
}

#[test]
fn exit_hook_reads_the_components_and_leaves_something_behind() {
    #[derive(Component)]
    struct Loot(i32);

    let mut states = States::new();
    states.add("Alive").on(Life::Exit, |cx, _| _ = cx.commands.spawn(Loot(cx.agent.0)));
    let mut rig = Rig::new(&states);
    let entity = rig.started();
    rig.world().despawn(entity);
    assert_eq!(rig.world().query::<&Loot>().single(rig.app.world()).unwrap().0, 10);
}

#[test]
fn hook_that_despawns_its_own_entity_is_announced_in_order() {
    let mut states = States::new();
    logged(&mut states, "Alive").when(|cx, _| cx.agent.0 <= 0, "Dead");
    logged(&mut states, "Dead").on(Life::Enter, |cx, _| cx.commands.entity(cx.entity).despawn());
    let mut rig = Rig::new(&states).announcing();
    let entity = rig.started();
    rig.world().entity_mut(entity).insert(Health(0));
    assert_eq!(rig.frame(), "-Alive +Dead -Dead Exited(Alive) Entered(Dead) Exited(Dead)");
    assert!(rig.world().get_entity(entity).is_err());
}

#[test]
fn entity_with_the_games_own_disabling_component_exits_too() {
    let log = log_after(|rig, entity| {
        rig.world().entity_mut(entity).insert(Pooled);
        rig.world().despawn(entity);
    });
    assert_eq!(log, FAREWELL);
}

#[test]
fn commands_of_an_exit_hook_run_after_the_entity_has_gone() {
    let mut states = States::new();
    states.add("Alive").on(Life::Exit, |cx, _| {
        let entity = cx.entity;
        cx.commands.entity(entity).try_insert(Health(1));
        cx.commands.queue(move |world: &mut World| {
            let exists = world.get_entity(entity).is_ok();
            world.resource_mut::<Log>().0.push(exists.to_string());
        });
    });
    let mut rig = Rig::new(&states);
    let entity = rig.started();
    rig.world().despawn(entity);
    assert_eq!(rig.log(), "false");
}

#[test]
fn dropping_the_app_runs_no_exit() {
    let mut states = States::new();
    states.add("Alive").on(Life::Exit, |_, _| -> () { panic!("the exit hook has run") });
    let mut rig = Rig::new(&states);
    let entity = rig.started();
    assert!(rig.machine(entity).is_in("Alive"));
    drop(rig);
}
