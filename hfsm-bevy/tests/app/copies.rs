//! Saves, clones and moves.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use hfsm_bevy::Fault;
use hfsm_core::{Error, LoadError, Loss, Machine, SaveError};

use crate::rig::*;

#[derive(Component, Clone, Default)]
struct Walking;

/// A guard with a fatal hit in its queue.
fn create_doomed_guard(states: &States) -> (Rig, Entity) {
    let mut rig = Rig::new(states);
    let entity = rig.started();
    rig.hit(entity, 10);
    (rig, entity)
}

fn assert_both_die(mut rig: Rig, copy: Brain) {
    rig.world().spawn((Health(10), copy));
    assert_eq!(rig.frame(), ["hit 10 -Idle -Alive +Dead"; 2].join(" "));
}

#[test]
fn copy_from_to_machine_handles_the_queued_event_too() {
    let (rig, entity) = create_doomed_guard(&guard());
    let copy = rig.machine(entity).to_machine();
    assert_eq!(Vec::from_iter(copy.observer().iter().map(|hit| hit.damage)), [10]);
    assert_both_die(rig, copy.into());
}

#[test]
fn clone_handles_the_queued_event_too() {
    let (rig, entity) = create_doomed_guard(&guard());
    let copy = rig.machine(entity).clone();
    assert_both_die(rig, copy);
}

#[test]
fn loaded_machine_handles_the_queued_event_too() {
    let mut states = guard();
    states.save_events();
    let (rig, entity) = create_doomed_guard(&states);
    let (chart, save) = (rig.machine(entity).chart().clone(), rig.machine(entity).save().unwrap());
    let save = serde_json::from_str(&serde_json::to_string(&save).unwrap()).unwrap();

    let expected = LoadError::Misfit(vec![Loss::QueuedEvents]);
    assert_eq!(Machine::load(chart.clone(), &save).unwrap_err(), expected);
    let other_chart = guard().chart(hfsm_core::Statechart).unwrap();
    let expected = Loss::Event { reason: "the chart no longer saves its events".into() };
    assert_eq!(Brain::load(other_chart, &save).unwrap_err(), LoadError::Misfit(vec![expected]));
    assert_both_die(rig, Brain::load(chart, &save).unwrap());
}

#[test]
fn save_fails_only_while_it_would_lose_a_queued_event() {
    let (mut rig, entity) = create_doomed_guard(&guard());
    assert_eq!(rig.machine(entity).save(), Err(SaveError::UnsavedEvents));
    rig.frame();
    let machine = rig.machine(entity);
    assert!(
        Machine::load(machine.chart().clone(), &machine.save().unwrap()).unwrap().is_in("Dead")
    );
}

#[derive(Clone, MapEntities)]
struct Owner(#[entities] Entity);

/// A guard in `Walk`, whose data is its own entity, with a hit in its queue.
fn create_walking_guard() -> (Rig, Entity) {
    let mut states = guard();
    states.find("Walk").unwrap().data(|cx, _| Ok(Owner(cx.entity))).cloned();
    let mut rig =
        Rig::with(&states, |plugin| plugin.marker::<Walking>("Walk").map_entities::<Owner>());
    let entity = rig.started();
    rig.switch(entity, "Walk");
    rig.frame();
    rig.hit(entity, 1);
    (rig.announcing(), entity)
}

fn assert_walks(rig: &mut Rig, entity: Entity) {
    assert_eq!(rig.machine(entity).time_in("Alive"), Some(3 * FRAME));
    assert_eq!(rig.machine(entity).data::<Owner>("Walk").unwrap().0, entity);
    assert!(rig.world().entity(entity).contains::<Walking>());
    rig.switch(entity, "Idle");
    assert_eq!(rig.log(), "-Walk +Idle Exited(Walk) Entered(Idle)");
    assert!(!rig.world().entity(entity).contains::<Walking>());
}

#[test]
fn cloned_entity_has_a_working_machine() {
    let (mut rig, original) = create_walking_guard();
    let clone = rig.world().entity_mut(original).clone_and_spawn();
    assert_eq!(rig.frame(), "hit 1 hit 1");
    assert_walks(&mut rig, clone);
    assert_walks(&mut rig, original);
}

#[test]
fn moved_machine_is_the_same_machine() {
    let (mut rig, source) = create_walking_guard();
    let target = rig.world().spawn_empty().id();
    rig.world().entity_mut(source).move_components::<(Health, Brain)>(target);
    assert_eq!((rig.log(), rig.frame()), (String::new(), "hit 1".into()));
    assert_walks(&mut rig, target);
    let source = rig.world().entity(source);
    assert!(!source.contains::<Walking>() && !source.contains::<Brain>());
}

#[test]
fn data_that_cannot_be_cloned_is_reported_and_still_moves() {
    let mut states = States::new();
    states.add("Online").data(|_, _| Ok(7_u8));
    let mut rig = Rig::new(&states).catching_errors();
    let source = rig.started();
    let target = rig.world().entity_mut(source).clone_and_spawn();
    let [(_, error)] = &rig.errors()[..] else { panic!("expected one error") };
    assert_eq!(error.fault, Fault::Machine(Error::NotCloneable { state: Some("Online".into()) }));

    rig.world().entity_mut(source).move_components::<Brain>(target);
    assert_eq!(rig.machine(target).data::<u8>("Online"), Some(&7));
}
