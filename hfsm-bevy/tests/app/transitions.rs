//! The cause that each entity event carries.

use bevy_ecs::prelude::*;
use hfsm_bevy::{Entered, Exited, Resumed, Suspended, Transition};
use hfsm_core::{Kind, Reason, To};

use crate::rig::*;

/// Logs each event as `Entered(State source>target cause)`.
fn create_rig(states: &States) -> Rig {
    let mut rig = Rig::new(states);
    let describe = |Transition { source, target, reason, label, .. }: &Transition<_>| match reason {
        Reason::Edge(_) => format!(" {source}>{target} {}", label.as_deref().unwrap()),
        _ => format!(" {source}>{target} {reason:?}"),
    };
    macro_rules! log {
        ($($event:ident)*) => {$(
            rig.app.add_observer(move |event: On<$event<Chart>>, mut log: ResMut<Log>| {
                let cause = event.transition.as_ref().map_or_default(describe);
                log.0.push(format!("{}({}{cause})", stringify!($event), event.state));
            });
        )*};
    }
    log!(Entered Exited Suspended Resumed);
    rig
}

#[test]
fn events_tell_the_edge_and_both_ends_but_none_for_start_and_finish() {
    let mut states = States::new();
    states.add("Alive").when(|cx, _| cx.agent.0 <= 0, "Dead").label("killed");
    states.add("Idle").parent("Alive");
    states.add("Dead").kind(Kind::Final);
    let mut rig = create_rig(&states);
    let entity = rig.spawn();
    assert_eq!([rig.frame(), rig.frame()], ["Entered(Alive) Entered(Idle)", ""]);
    rig.world().get_mut::<Health>(entity).unwrap().0 = 0;
    assert_eq!(
        rig.frame(),
        "Exited(Idle Idle>Dead killed) Exited(Alive Idle>Dead killed) \
         Entered(Dead Idle>Dead killed) Exited(Dead)"
    );
}

#[test]
fn push_and_pop_are_transitions_and_a_despawn_is_none() {
    let mut states = States::new();
    states.add("Idle");
    states.add("Stunned").on_match(|_| true, To::POP).label("woken");
    let mut rig = create_rig(&states);
    let entity = rig.started();
    rig.drive(entity, |machine, cx| machine.push(cx, "Stunned")).unwrap();
    assert_eq!(rig.log(), "Suspended(Idle Idle>Stunned Host) Entered(Stunned Idle>Stunned Host)");
    rig.hit(entity, 1);
    rig.world().despawn(entity);
    assert_eq!(
        rig.log(),
        "Exited(Stunned Stunned>Idle woken) Resumed(Idle Stunned>Idle woken) Exited(Idle)"
    );
}

#[test]
fn each_region_tells_its_own_edge() {
    let mut states = States::new();
    states.add("Body").kind(Kind::Parallel);
    for (region, rest, work) in [("Legs", "Stand", "Run"), ("Arms", "Hang", "Wave")] {
        states.add(region).parent("Body");
        states.add(rest).parent(region).on_match(|_| true, work).label(region);
        states.add(work).parent(region);
    }
    let mut rig = create_rig(&states);
    let entity = rig.started();
    rig.hit(entity, 1);
    assert_eq!(
        rig.frame(),
        "Exited(Hang Hang>Wave Arms) Exited(Stand Stand>Run Legs) \
         Entered(Run Stand>Run Legs) Entered(Wave Hang>Wave Arms)"
    );
}

#[test]
fn first_observer_that_is_added_in_mid_game_hears_the_next_tick() {
    let mut rig = Rig::new(&guard());
    let entity = rig.started();
    rig.frame();
    let mut rig = rig.announcing();
    rig.world().get_mut::<Health>(entity).unwrap().0 = 0;
    assert_eq!(rig.frame(), "-Idle -Alive +Dead Exited(Idle) Exited(Alive) Entered(Dead)");
}
