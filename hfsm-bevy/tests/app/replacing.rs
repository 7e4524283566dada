//! Live machines and a new chart.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use hfsm_bevy::{CurrentChart, Migrated};
use hfsm_core::Statechart;

use crate::rig::*;

pub fn replace(rig: &mut Rig, states: &States) {
    rig.world().resource_mut::<CurrentChart<Chart>>().replace(states.chart(Statechart).unwrap());
}

fn guard_without(state: &str) -> States {
    let mut states = guard();
    states.remove(state);
    states
}

#[test]
fn surviving_states_keep_their_time_and_lost_ones_exit() {
    #[derive(Component, Default)]
    struct Resting;

    let mut rig = Rig::with(&guard(), |plugin| plugin.marker::<Resting>("Idle")).announcing();
    rig.app.add_observer(|moved: On<Migrated>, mut log: ResMut<Log>| {
        log.0.push(format!("{:?}", moved.migration.lost));
    });
    let entity = rig.started();
    replace(&mut rig, &guard_without("Idle"));
    assert_eq!(rig.frame(), r#"-Idle +Walk [Removed("Idle")] Exited(Idle) Entered(Walk)"#);
    assert_eq!(rig.machine(entity).time_in("Alive"), Some(2 * FRAME));
    assert!(!rig.world().entity(entity).contains::<Resting>());
    assert_eq!(rig.frame(), "");
}

#[test]
fn machine_spawned_between_two_replacements_ends_on_the_last_chart() {
    let mut rig = Rig::new(&guard());
    replace(&mut rig, &guard_without("Walk"));
    rig.spawn();
    replace(&mut rig, &guard_without("Idle"));
    assert_eq!(rig.frame(), "+Alive +Walk");
}

#[test]
fn disabled_machine_moves_and_one_of_another_chart_does_not() {
    let mut rig = Rig::new(&guard());
    let other = Brain::new(guard().chart(Statechart).unwrap());
    let other = rig.world().spawn((Health(10), other)).id();
    let disabled = rig.started();
    rig.world().entity_mut(disabled).insert(Disabled);
    replace(&mut rig, &guard_without("Idle"));
    rig.frame();
    assert!(rig.machine(disabled).is_in("Walk") && rig.machine(other).is_in("Idle"));
}

#[test]
fn machine_that_lacked_its_components_moves_when_it_has_them_again() {
    let mut rig = Rig::new(&guard()).catching_errors();
    let entity = rig.started();
    rig.world().entity_mut(entity).remove::<Health>();
    replace(&mut rig, &guard_without("Idle"));
    assert_eq!([rig.frame(), rig.frame()], ["", ""]);
    rig.world().entity_mut(entity).insert(Health(10));
    assert_eq!((rig.frame().as_str(), rig.errors().len()), ("-Idle +Walk", 1));
}

#[test]
fn machine_that_is_on_the_new_chart_already_is_left_alone() {
    let mut rig = Rig::new(&guard());
    rig.app.add_observer(|_: On<Migrated>, mut log: ResMut<Log>| log.0.push("moved".into()));
    let original = rig.started();
    let original = rig.machine(original).chart().clone();
    replace(&mut rig, &guard_without("Idle"));
    rig.world().resource_mut::<CurrentChart<Chart>>().replace(original);
    assert_eq!(rig.frame(), "");
}

#[test]
fn machine_with_the_games_own_disabling_component_moves() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    rig.world().entity_mut(entity).insert(Pooled);
    replace(&mut rig, &guard_without("Idle"));
    assert_eq!(rig.frame(), "-Idle +Walk");
}

#[derive(Component, Default)]
struct Napping;

#[test]
fn renaming_a_marked_state_is_reported_once() {
    let mut rig = Rig::with(&guard(), |plugin| plugin.marker::<Napping>("Idle")).catching_errors();
    rig.started();
    for _ in 0..2 {
        replace(&mut rig, &guard_without("Idle"));
        rig.frame();
    }
    let [warning] = &take_marker_warnings()[..] else { panic!("expected one warning") };
    let expected = "has no state `Idle` to mark with `app::replacing::Napping`; \
        if it was renamed, list `Idle` in its `former_names`";
    assert!(warning.ends_with(expected), "{warning}");
}

#[test]
fn marker_follows_a_former_name() {
    let mut rig = Rig::with(&guard(), |plugin| plugin.marker::<Napping>("Idle")).catching_errors();
    let entity = rig.started();
    let mut states = guard_without("Idle");
    states.add("Nap").parent("Alive").former_names(["Idle"]);
    replace(&mut rig, &states);
    rig.frame();
    assert!(rig.machine(entity).is_in("Nap") && rig.world().entity(entity).contains::<Napping>());
    assert_eq!(take_marker_warnings(), [""; 0]);
}
