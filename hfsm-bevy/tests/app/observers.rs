//! Traces and recorders on one entity.

use hfsm_bevy::Observed;
use hfsm_core::{Explainer, Recorder, Trace};

use crate::rig::*;

#[test]
fn trace_holds_each_call_of_its_own_entity_while_the_component_is_present() {
    let mut rig = Rig::with(&guard(), |plugin| plugin.phase(bevy_app::PostUpdate, Life::Render));
    let (traced, other) = (rig.started(), rig.started());
    rig.world().entity_mut(traced).insert(Observed::<Chart>::new(Trace::new().without_payloads()));
    rig.hit(traced, 1);
    rig.hit(other, 2);
    rig.frame();
    rig.switch(traced, "Walk");
    let observed = rig.world().entity_mut(traced).take::<Observed<Chart>>().unwrap();
    insta::assert_snapshot!(observed.get::<Trace>().unwrap(), @"
    send Hit:  # Alive acts (on hurt)
    1 Alive.Update Idle.Update
    trigger Render: Alive.Render Idle.Render
    switch: Idle.Exit Walk.Enter  # Idle -> Walk (host)
    ");
    assert!(observed.get::<Recorder>().is_none());
    rig.log();
    rig.hit(traced, 9);
    assert_eq!(rig.frame(), "hit 9 -Walk -Alive +Dead");
}

#[test]
fn recorder_with_an_explainer_gives_a_replay_page() {
    let mut states = States::new();
    states.add("Idle").when(|_, _| false, "Walk").label("hears a noise");
    states.add("Walk");
    let mut rig = Rig::new(&states);
    let entity = rig.spawn();
    let observers = (Explainer::new(), (Recorder::new(), Trace::new()));
    rig.world().entity_mut(entity).insert(Observed::<Chart>::new(observers));
    (0..2).for_each(|_| _ = rig.frame());

    let outline = rig.machine(entity).outline().clone();
    let mut observed = rig.world().get_mut::<Observed<Chart>>(entity).unwrap();
    let (_, (recorder, trace)) = observed.get_mut::<(Explainer, (Recorder, Trace))>().unwrap();
    assert_eq!(recorder.steps(), 2);
    assert!(recorder.html(&outline, "Guard").contains("hears a noise"));
    insta::assert_snapshot!(trace.take(), @"
    1 Idle.Enter Idle.Update  # Idle -> Walk (when hears a noise): guard is false
    2 Idle.Update  # Idle -> Walk (when hears a noise): guard is false
    ");
}
