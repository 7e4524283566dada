//! When machines run, and by which clock.

use bevy_app::{FixedUpdate, PostUpdate, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use hfsm_bevy::{MachineSystems, TimeScale};

use crate::rig::*;

/// One state that logs its three recurring phases with their `dt`.
fn metronome() -> States {
    let mut states = States::new();
    let state = states.add("Beat");
    for phase in [Life::Update, Life::Physics, Life::Render] {
        state.on(phase, move |cx, step| cx.world.0.push(format!("{phase:?}:{:?}", step.dt())));
    }
    states
}

fn with_all_phases() -> Rig {
    Rig::with(&metronome(), |plugin| {
        plugin.phase(FixedUpdate, Life::Physics).phase(PostUpdate, Life::Render)
    })
}

fn time(rig: &mut Rig) -> Mut<'_, Time<Virtual>> {
    rig.world().resource_mut()
}

#[test]
fn each_phase_runs_in_its_schedule_with_that_schedules_dt() {
    let mut rig = with_all_phases();
    rig.spawn();
    assert_eq!(rig.frame(), "Physics:50ms Physics:50ms Update:100ms Render:100ms");
}

#[test]
fn in_one_schedule_the_tick_comes_first_and_phases_follow_as_given() {
    let mut rig = Rig::with(&metronome(), |plugin| {
        plugin.phase(Update, Life::Render).phase(Update, Life::Physics)
    });
    rig.spawn();
    assert_eq!(rig.frame(), "Update:100ms Render:100ms Physics:100ms");
}

#[test]
fn machines_can_tick_on_the_fixed_clock() {
    let mut rig = Rig::with(&metronome(), |plugin| plugin.tick_in(FixedUpdate));
    let entity = rig.spawn();
    assert_eq!(rig.frame(), "Update:50ms Update:50ms");
    assert_eq!(rig.machine(entity).time_in("Beat"), Some(FRAME));
}

#[test]
fn slow_motion_slows_the_machines() {
    let mut rig = with_all_phases();
    rig.spawn();
    time(&mut rig).set_relative_speed(0.5);
    assert_eq!(rig.frame(), "Physics:50ms Update:50ms Render:50ms");
}

#[test]
fn pause_stops_ticks_but_not_other_phases() {
    let mut rig = with_all_phases();
    let entity = rig.started();
    time(&mut rig).pause();
    assert_eq!(rig.frame(), "Render:0ns");
    time(&mut rig).unpause();
    rig.frame();
    assert_eq!(rig.machine(entity).time_in("Beat"), Some(2 * FRAME));
}

#[test]
fn frame_in_which_the_pause_is_asked_for_keeps_its_time() {
    let mut rig = Rig::new(&metronome());
    let pause = |mut time: ResMut<Time<Virtual>>| time.pause();
    rig.app.add_systems(Update, pause.before(MachineSystems::Tick));
    rig.spawn();
    assert_eq!([rig.frame(), rig.frame()], ["Update:100ms", ""]);
}

#[test]
fn events_arrive_during_a_pause() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    time(&mut rig).pause();
    rig.hit(entity, 3);
    assert_eq!(rig.frame(), "hit 3");
}

#[test]
fn systems_can_be_ordered_around_the_sets() {
    let mut rig = Rig::with(&metronome(), |plugin| plugin.phase(Update, Life::Render));
    let say = |word: &'static str| move |mut log: ResMut<Log>| log.0.push(word.into());
    rig.app.add_systems(
        Update,
        (
            say("last").after(MachineSystems::of::<Chart>()),
            say("between").after(MachineSystems::Tick).before(MachineSystems::Phase),
            say("first").before(MachineSystems::Tick),
        ),
    );
    rig.spawn();
    assert_eq!(rig.frame(), "first Update:100ms between Render:100ms last");
}

#[test]
fn disabled_entity_rests_and_keeps_its_events() {
    let mut rig = Rig::new(&guard());
    let (entity, _other) = (rig.started(), rig.started());
    rig.world().entity_mut(entity).insert(Disabled);
    rig.hit(entity, 3);
    assert_eq!(rig.frame(), "");
    rig.world().entity_mut(entity).remove::<Disabled>();
    assert_eq!(rig.frame(), "hit 3");
}

#[test]
fn machine_counts_as_changed_only_when_its_states_do() {
    let mut rig = Rig::new(&guard());
    let watch = |changed: Query<(), Changed<Brain>>, mut log: ResMut<Log>| {
        log.0.extend(changed.iter().map(|()| "changed".into()));
    };
    rig.app.add_systems(PostUpdate, watch);
    let entity = rig.started();
    rig.hit(entity, 1);
    assert_eq!(rig.frame(), "hit 1");
    rig.hit(entity, 9);
    assert_eq!(rig.frame(), "hit 9 -Idle -Alive +Dead changed");
}

#[test]
fn send_through_mut_counts_as_a_change_like_any_mutable_access() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    rig.world().clear_trackers();
    let mut machine = rig.world().get_mut::<Brain>(entity).unwrap();
    machine.bypass_change_detection().send(Hit { entity, damage: 1 });
    assert!(!machine.is_changed());
    machine.send(Hit { entity, damage: 2 });
    assert!(machine.is_changed());
    assert_eq!(rig.frame(), "hit 1 hit 2");
}

#[test]
fn entity_with_the_games_own_disabling_component_rests_and_keeps_its_events() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    rig.world().entity_mut(entity).insert(Pooled);
    rig.hit(entity, 3);
    assert_eq!(rig.frame(), "");
    rig.world().entity_mut(entity).remove::<Pooled>();
    assert_eq!(rig.frame(), "hit 3");
}

#[test]
fn event_ends_a_pause_of_the_fixed_clock() {
    let mut states = metronome();
    states.find("Beat").unwrap().on_match(|_| true, hfsm_core::To::STAY).action(|cx, _| {
        cx.commands.queue(|world: &mut World| world.resource_mut::<Time<Virtual>>().unpause());
    });
    let mut rig = Rig::with(&states, |plugin| plugin.tick_in(FixedUpdate));
    let entity = rig.started();
    time(&mut rig).pause();
    assert_eq!(rig.frame(), "");
    rig.hit(entity, 1);
    assert_eq!([rig.frame(), rig.frame()], ["", "Update:50ms Update:50ms"]);
}

#[test]
fn time_scale_slows_its_own_entity_alone() {
    let mut rig = Rig::with(&metronome(), |plugin| plugin.phase(PostUpdate, Life::Render));
    let (_, slow) = (rig.spawn(), rig.spawn());
    rig.world().entity_mut(slow).insert(TimeScale(0.25));
    assert_eq!(rig.frame(), "Update:100ms Update:25ms Render:100ms Render:25ms");
    assert_eq!(rig.machine(slow).time_in("Beat"), Some(FRAME / 4));
}

#[test]
fn time_scale_of_zero_stops_ticks_but_not_events_or_phases() {
    let mut states = metronome();
    states.find("Beat").unwrap().on_match(|_| true, hfsm_core::To::STAY).action(take_damage);
    let mut rig = Rig::with(&states, |plugin| plugin.phase(PostUpdate, Life::Render));
    let entity = rig.started();
    rig.world().entity_mut(entity).insert(TimeScale(0.0));
    rig.hit(entity, 1);
    assert_eq!(rig.frame(), "hit 1 Render:0ns");
    rig.world().entity_mut(entity).remove::<TimeScale>();
    assert_eq!(rig.frame(), "Update:100ms Render:100ms");
}

#[test]
fn invalid_time_scale_is_an_error() {
    for (scale, text) in [(-1.0, "-1"), (f32::NAN, "NaN"), (f32::INFINITY, "inf")] {
        let mut rig = Rig::new(&metronome()).catching_errors();
        let entity = rig.started();
        rig.world().entity_mut(entity).insert(TimeScale(scale));
        assert_eq!(rig.frame(), "");
        let [(_, error)] = &rig.errors()[..] else { panic!("expected one error") };
        assert_eq!(error.fault, hfsm_bevy::Fault::InvalidTimeScale(text.into()));
    }
}
