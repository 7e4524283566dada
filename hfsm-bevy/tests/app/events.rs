//! Events on their way in, and announcements on their way out.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use hfsm_bevy::{Entered, MachineSystems, Machines};
use hfsm_core::To;

use crate::rig::*;

#[test]
fn events_of_one_frame_all_arrive_in_order_before_the_tick() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    [5, 1, 4].into_iter().for_each(|damage| rig.hit(entity, damage));
    assert_eq!(rig.frame(), "hit 5 hit 1 hit 4 -Idle -Alive +Dead");
}

#[test]
fn event_before_the_first_tick_finds_the_machine_started() {
    let mut rig = Rig::new(&guard());
    let machine = rig.new_machine();
    let mut commands = rig.world().commands();
    commands.spawn((Health(10), machine)).trigger(|entity| Hit { entity, damage: 2 });
    rig.world().flush();
    assert_eq!(rig.frame(), "+Alive +Idle hit 2");
}

#[test]
fn event_reaches_its_target_alone() {
    let mut rig = Rig::new(&guard());
    let (target, other, crate_) =
        (rig.started(), rig.started(), rig.world().spawn(Health(10)).id());
    rig.hit(target, 3);
    rig.hit(crate_, 3);
    rig.frame();
    let health = [target, other, crate_].map(|entity| rig.world().get::<Health>(entity).unwrap().0);
    assert_eq!(health, [7, 10, 10]);
}

#[test]
fn events_of_several_types_and_direct_sends_keep_their_order() {
    #[derive(EntityEvent)]
    struct Graze(Entity);

    let mut rig = Rig::with(&guard(), |plugin| {
        plugin.event(|graze: &Graze| Hit { entity: graze.0, damage: 1 })
    });
    let entity = rig.started();
    rig.hit(entity, 2);
    rig.world().get_mut::<Brain>(entity).unwrap().send(Hit { entity, damage: 3 });
    rig.world().trigger(Graze(entity));
    assert_eq!(rig.frame(), "hit 2 hit 3 hit 1");
}

#[test]
fn events_outlast_any_number_of_frames_in_which_the_machines_are_off() {
    #[derive(Resource)]
    struct Playing;

    let mut rig = Rig::new(&guard());
    rig.app.configure_sets(Update, MachineSystems::Tick.run_if(resource_exists::<Playing>));
    let entity = rig.spawn();
    rig.hit(entity, 2);
    (0..5).for_each(|_| assert_eq!(rig.frame(), ""));
    rig.app.insert_resource(Playing);
    assert_eq!(rig.frame(), "+Alive +Idle hit 2");
}

#[test]
fn queued_events_come_before_a_switch_from_outside() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    rig.hit(entity, 2);
    rig.switch(entity, "Dead");
    assert_eq!(rig.log(), "hit 2 -Idle -Alive +Dead");
}

#[test]
fn machine_that_answers_each_event_with_another_takes_one_a_frame() {
    let mut states = States::new();
    states.add("Echo").on_match(|_| true, To::STAY).action(take_damage).action(|cx, step| {
        cx.commands.trigger(Hit { entity: cx.entity, damage: step.event().unwrap().damage + 1 });
    });
    let mut rig = Rig::new(&states);
    let entity = rig.started();
    rig.hit(entity, 1);
    assert_eq!([rig.frame(), rig.frame(), rig.frame()], ["hit 1", "hit 2", "hit 3"]);
}

#[test]
fn every_change_is_announced_in_order_after_the_hooks() {
    let mut rig = Rig::new(&guard()).announcing();
    let entity = rig.spawn();
    assert_eq!(rig.frame(), "+Alive +Idle Entered(Alive) Entered(Idle)");
    rig.drive(entity, |machine, cx| machine.push(cx, "Walk")).unwrap();
    assert_eq!(rig.log(), "+Walk Suspended(Idle) Entered(Walk)");
    rig.drive(entity, |machine, cx| machine.pop(cx)).unwrap();
    assert_eq!(rig.log(), "-Walk Exited(Walk) Resumed(Idle)");
}

#[test]
fn observer_on_one_entity_hears_only_of_that_entity() {
    let mut rig = Rig::new(&guard());
    let (watched, other) = (rig.started(), rig.started());
    rig.world().entity_mut(watched).observe(|event: On<Entered<Chart>>, mut log: ResMut<Log>| {
        log.0.push(format!("saw {}", event.state));
    });
    rig.switch(other, "Dead");
    rig.switch(watched, "Walk");
    assert_eq!(rig.log(), "-Idle -Alive +Dead -Idle +Walk saw Walk");
}

#[test]
fn switch_made_by_an_observer_does_not_overtake_earlier_announcements() {
    let mut rig = Rig::new(&guard());
    rig.app.add_observer(|event: On<Entered<Chart>>, mut machines: Machines<Chart>| -> Result {
        if event.state == "Alive" {
            machines.drive(event.entity, |machine, cx| machine.switch(cx, "Walk"))?;
        }
        Ok(())
    });
    let mut rig = rig.announcing();
    rig.spawn();
    let log = rig.frame();
    let announced = Vec::from_iter(log.split(' ').filter(|word| word.starts_with('E')));
    assert_eq!(announced, ["Entered(Alive)", "Entered(Idle)", "Exited(Idle)", "Entered(Walk)"]);
}
