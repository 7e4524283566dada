//! Components that follow states.

use bevy_ecs::prelude::*;

use crate::rig::*;

#[derive(Component, Default)]
struct Living;
#[derive(Component, Default)]
struct Resting;
#[derive(Component, Default)]
struct Busy;

fn marked_guard() -> Rig {
    Rig::with(&guard(), |plugin| {
        plugin.marker::<Living>("Alive").marker::<Busy>("Walk").marker::<Resting>("Idle")
    })
}

fn markers(rig: &Rig, entity: Entity) -> Vec<&'static str> {
    let entity = rig.app.world().entity(entity);
    let all = [
        entity.contains::<Living>().then_some("Living"),
        entity.contains::<Resting>().then_some("Resting"),
        entity.contains::<Busy>().then_some("Busy"),
    ];
    all.into_iter().flatten().collect()
}

#[test]
fn markers_follow_leaves_and_parents() {
    let mut rig = marked_guard();
    let entity = rig.started();
    assert_eq!(markers(&rig, entity), ["Living", "Resting"]);
    rig.switch(entity, "Walk");
    assert_eq!(markers(&rig, entity), ["Living", "Busy"]);
    rig.switch(entity, "Dead");
    assert!(markers(&rig, entity).is_empty());
}

#[test]
fn marker_is_away_while_its_state_is_suspended() {
    let mut rig = marked_guard();
    let entity = rig.started();
    rig.drive(entity, |machine, cx| machine.push(cx, "Walk")).unwrap();
    assert_eq!(markers(&rig, entity), ["Living", "Busy"]);
    rig.drive(entity, |machine, cx| machine.pop(cx)).unwrap();
    assert_eq!(markers(&rig, entity), ["Living", "Resting"]);
}

#[test]
fn stop_and_removal_take_the_markers_away() {
    let mut rig = marked_guard();
    let (stopped, removed) = (rig.started(), rig.started());
    rig.drive(stopped, |machine, cx| machine.stop(cx)).unwrap();
    rig.world().entity_mut(removed).remove::<Brain>();
    assert!(markers(&rig, stopped).is_empty() && markers(&rig, removed).is_empty());
}

#[test]
fn marker_shared_by_two_regions_stays_until_both_have_left() {
    let mut states = States::new();
    states.add("Body").kind(hfsm_core::Kind::Parallel);
    for (region, rest, work) in [("Legs", "Stand", "Run"), ("Arms", "Hang", "Wave")] {
        states.add(region).parent("Body");
        states.add(work).parent(region);
        states.add(rest).parent(region);
    }
    let mut rig = Rig::with(&states, |plugin| {
        plugin.marker::<Busy>("Run").marker::<Busy>("Wave").marker::<Resting>("Stand")
    });
    let entity = rig.started();
    rig.switch(entity, "Stand");
    assert_eq!(markers(&rig, entity), ["Resting", "Busy"]);
    rig.switch(entity, "Hang");
    assert_eq!(markers(&rig, entity), ["Resting"]);
}

#[test]
fn old_marker_goes_before_the_new_one_comes_and_a_kept_one_is_untouched() {
    let mut rig = marked_guard();
    let entity = rig.started();
    rig.app
        .add_observer(|_: On<Add<Busy>>, mut log: ResMut<Log>| log.0.push("busy".into()))
        .add_observer(|_: On<Remove<Resting>>, mut log: ResMut<Log>| log.0.push("woken".into()))
        .add_observer(|_: On<Insert<Living>>, mut log: ResMut<Log>| log.0.push("again".into()));
    rig.switch(entity, "Walk");
    assert_eq!(rig.log(), "-Idle +Walk woken busy");
}

#[test]
fn observer_of_a_marker_may_despawn_the_entity() {
    let mut rig = marked_guard().announcing();
    rig.app.add_observer(|added: On<Add<Living>>, mut commands: Commands| {
        commands.entity(added.entity).despawn();
    });
    rig.spawn();
    assert_eq!(
        rig.frame(),
        "+Alive +Idle -Idle -Alive Entered(Alive) Entered(Idle) Exited(Idle) Exited(Alive)"
    );
}

#[test]
fn machine_that_is_running_when_inserted_gets_its_markers_and_no_hook() {
    let mut rig = marked_guard();
    let original = rig.started();
    rig.switch(original, "Walk");
    rig.log();
    let copy = Brain::from(rig.machine(original).to_machine());
    let copy = rig.world().spawn((Health(1), copy)).id();
    assert_eq!(rig.frame(), "");
    assert_eq!(markers(&rig, copy), ["Living", "Busy"]);
}

#[test]
#[should_panic = "the chart has no state `Wlak` to mark with `app::markers::Busy`"]
fn marker_for_an_unknown_state_is_refused() {
    Rig::with(&guard(), |plugin| plugin.marker::<Busy>("Wlak"));
}

#[test]
fn restarted_state_gets_a_new_marker_and_its_parent_does_not() {
    let mut states = guard();
    states.find("Idle").unwrap().on_match(|_| true, "Idle");
    let mut rig =
        Rig::with(&states, |plugin| plugin.marker::<Living>("Alive").marker::<Resting>("Idle"));
    let watch = |added: Query<(Ref<Resting>, Ref<Living>)>, mut log: ResMut<Log>| {
        log.0.extend(
            added.iter().map(|(idle, alive)| format!("{} {}", idle.is_added(), alive.is_changed())),
        );
    };
    rig.app.add_systems(bevy_app::PostUpdate, watch);
    let entity = rig.started();
    assert_eq!(rig.frame(), "false false");
    for _ in 0..2 {
        rig.hit(entity, 1);
        assert_eq!(rig.frame(), "-Idle +Idle true false");
    }
}

#[test]
fn state_that_is_entered_and_left_in_one_call_gets_no_marker() {
    let mut states = guard();
    states.find("Walk").unwrap().on(Life::Enter, |_, step| step.switch("Dead"));
    let mut rig = Rig::with(&states, |plugin| plugin.marker::<Busy>("Walk"));
    rig.app.add_observer(|_: On<Add<Busy>>, mut log: ResMut<Log>| log.0.push("busy".into()));
    let entity = rig.started();
    rig.switch(entity, "Walk");
    assert_eq!(rig.log(), "-Idle +Walk -Walk -Alive +Dead");
}

#[test]
fn markers_are_up_to_date_before_the_entity_events_and_later_systems() {
    let mut rig = marked_guard();
    let count =
        |living: Query<&Living>, mut log: ResMut<Log>| log.0.push(living.count().to_string());
    rig.app.add_systems(bevy_app::Update, count.after(hfsm_bevy::MachineSystems::Tick));
    rig.app.add_observer(
        move |_: On<hfsm_bevy::Exited<Chart>>, living: Query<&Living>, log: ResMut<Log>| {
            count(living, log)
        },
    );
    let entity = rig.spawn();
    assert_eq!(rig.frame(), "+Alive +Idle 1");
    rig.world().entity_mut(entity).insert(Health(0));
    assert_eq!(rig.frame(), "-Idle -Alive +Dead 0 0 0");
}

#[test]
fn markers_follow_machines_that_are_assigned_or_swapped_through_mut() {
    let mut rig = marked_guard();
    let (idle, walking) = (rig.started(), rig.started());
    rig.switch(walking, "Walk");
    rig.frame();
    let [mut first, mut second] = rig.world().entity_mut([idle, walking]);
    std::mem::swap(&mut *first.get_mut::<Brain>().unwrap(), &mut *second.get_mut().unwrap());
    assert_eq!(rig.frame(), "");
    assert_eq!(
        [markers(&rig, idle), markers(&rig, walking)],
        [["Living", "Busy"], ["Living", "Resting"]]
    );

    let copy = rig.machine(walking).to_machine();
    *rig.world().get_mut::<Brain>(idle).unwrap() = copy.into();
    assert_eq!(rig.frame(), "");
    assert_eq!(markers(&rig, idle), ["Living", "Resting"]);
}

#[test]
fn marker_carries_the_value_of_its_active_state() {
    #[derive(Component)]
    struct Speed(i32);

    let mut rig = Rig::with(&guard(), |plugin| {
        plugin
            .marker_with("Walk", |entity| Speed(entity.get::<Health>().unwrap().0))
            .marker_with("Alive", |_| Speed(0))
    });
    let entity = rig.started();
    let speeds = ["Idle", "Walk", "Idle", "Dead"].map(|target| {
        rig.switch(entity, target);
        rig.world().get::<Speed>(entity).map(|speed| speed.0)
    });
    assert_eq!(speeds, [Some(0), Some(10), Some(0), None]);
}

#[test]
fn system_reads_and_changes_the_data_of_a_marked_state() {
    let mut states = States::new();
    states.add("Charge").data(|_, _| Ok(0_u32));
    states.find("Charge").unwrap().when(|_, step| step.data::<u32>("Charge") == Some(&2), "Fire");
    states.add("Fire");
    let mut rig = Rig::with(&states, |plugin| plugin.marker::<Busy>("Charge"));
    rig.app.add_systems(bevy_app::PostUpdate, |mut machines: Query<&mut Brain, With<Busy>>| {
        machines
            .iter_mut()
            .for_each(|mut machine| *machine.data_mut::<u32>("Charge").unwrap() += 1);
    });
    let entity = rig.started();
    rig.frame();
    assert_eq!(rig.machine(entity).data::<u32>("Charge"), Some(&2));
    rig.frame();
    assert!(rig.machine(entity).is_in("Fire"));
}
