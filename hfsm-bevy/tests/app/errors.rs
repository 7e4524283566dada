//! Faults in one machine.

use bevy_ecs::error::Severity;
use bevy_ecs::prelude::*;
use hfsm_bevy::Fault;
use hfsm_core::{Error, To};

use crate::rig::*;

/// Pops an empty stack when it is hit, and on every tick without health.
fn faulty() -> States {
    let mut states = States::new();
    let idle = states.add("Idle");
    idle.on_match(|_| true, To::STAY).action(|_, step| step.pop());
    idle.on(Life::Update, |cx, step| match cx.agent.0 {
        0 => step.pop(),
        _ => cx.world.0.push("fine".into()),
    });
    states
}

#[test]
fn each_error_reaches_the_handler_with_its_entity_and_the_others_run() {
    let mut rig = Rig::new(&faulty()).catching_errors();
    let [first, _, third] = [0, 10, 0].map(|health| {
        let machine = rig.new_machine();
        rig.world().spawn((Health(health), machine)).id()
    });
    assert_eq!(rig.frame(), "fine");
    let errors =
        Vec::from_iter(rig.errors().into_iter().map(|(_, error)| (error.entity, error.fault)));
    assert_eq!(errors, [first, third].map(|entity| (entity, Error::EmptyStack.into())));
}

#[test]
fn failing_event_does_not_cost_the_next_one_or_the_tick() {
    let mut rig = Rig::new(&faulty()).catching_errors();
    let entity = rig.started();
    rig.hit(entity, 1);
    rig.hit(entity, 2);
    assert_eq!((rig.frame().as_str(), rig.errors().len()), ("fine", 2));
}

#[test]
#[should_panic = "(Boris): nothing to pop"]
fn by_default_an_error_panics_with_the_name_of_the_entity() {
    let mut rig = Rig::new(&faulty());
    let entity = rig.spawn();
    rig.world().entity_mut(entity).insert((Name::new("Boris"), Health(0)));
    rig.frame();
}

#[test]
fn entity_without_the_components_is_warned_of_once_and_waits() {
    let mut rig = Rig::new(&guard()).catching_errors();
    let machine = rig.new_machine();
    let entity = rig.world().spawn(machine).id();
    rig.hit(entity, 1);
    assert_eq!([rig.frame(), rig.frame()], ["", ""]);
    let [(Severity::Warning, error)] = &rig.errors()[..] else { panic!("not one warning") };
    let end = format!(
        "of entity {entity}: no hook can run until the entity has the components for `&mut app::rig::Health`"
    );
    assert!(error.to_string().ends_with(&end), "{error}");
    rig.world().entity_mut(entity).insert(Health(10));
    assert_eq!(rig.frame(), "+Alive +Idle hit 1");
}

#[test]
fn exits_that_cannot_run_are_warned_of() {
    let mut rig = Rig::new(&guard()).catching_errors();
    let entity = rig.started();
    rig.world().entity_mut(entity).remove::<Health>();
    rig.world().despawn(entity);
    let [(Severity::Warning, error)] = &rig.errors()[..] else { panic!("not one warning") };
    assert_eq!((error.entity, rig.log().as_str()), (entity, ""));
}

#[test]
fn drive_returns_its_errors_to_the_caller() {
    let mut rig = Rig::new(&guard());
    let (entity, stranger) = (rig.started(), rig.world().spawn(Health(1)).id());
    let mut pop = |entity| rig.drive(entity, |machine, cx| machine.pop(cx)).unwrap_err().fault;
    assert_eq!([pop(entity), pop(stranger)], [Error::EmptyStack.into(), Fault::NoMachine]);
}

#[test]
fn resources_of_the_hooks_may_be_missing_while_there_is_no_machine() {
    let mut rig = Rig::new(&guard());
    let log = rig.world().remove_resource::<Log>().unwrap();
    crate::replacing::replace(&mut rig, &guard());
    rig.app.update();
    rig.app.insert_resource(log);
    rig.spawn();
    assert_eq!(rig.frame(), "+Alive +Idle");
}

#[test]
fn panic_in_a_driven_call_leaves_the_entity_its_poisoned_machine() {
    let mut states = guard();
    states.find("Walk").unwrap().on(Life::Enter, |_, _| -> () { panic!("the hook has failed") });
    let mut rig = Rig::new(&states);
    let entity = rig.started();
    let switch = std::panic::AssertUnwindSafe(|| rig.switch(entity, "Walk"));
    assert!(std::panic::catch_unwind(switch).is_err());
    assert!(rig.machine(entity).is_poisoned());
}
