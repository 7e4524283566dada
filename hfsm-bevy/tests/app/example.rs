//! The examples.

#[cfg(feature = "asset")]
#[path = "../../examples/bevy_boss/main.rs"]
#[expect(dead_code, reason = "its `main`")]
mod bevy_boss;
#[path = "../../examples/bevy_enemy.rs"]
#[expect(dead_code, reason = "its `main`")]
mod bevy_enemy;

#[test]
fn enemy_fights_to_the_death() {
    insta::assert_snapshot!(bevy_enemy::play_fight());
}

#[cfg(feature = "asset")]
#[test]
fn boss_passes_through_its_phases_and_ends_the_app() {
    use std::time::Duration;

    use bevy_boss::BossChart;
    use bevy_ecs::prelude::*;
    use bevy_time::TimeUpdateStrategy;
    use hfsm_bevy::{Entered, StateMachine};

    use crate::assets::wait_until;
    use crate::rig::{Log, Rig};

    let mut app = bevy_boss::create_app();
    app.init_resource::<Log>().add_observer(
        |entered: On<Entered<BossChart>>, mut log: ResMut<Log>| {
            if !entered.state.contains('.') {
                log.0.push(entered.state.to_string());
            }
        },
    );
    // Time stands still while the files load, however long that takes.
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    let mut rig = Rig { app };
    wait_until(&mut rig, |world| {
        world.iter_entities().any(|entity| entity.contains::<StateMachine<BossChart>>())
    });
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    wait_until(&mut rig, |world| !world.resource::<Messages<bevy_app::AppExit>>().is_empty());
    assert_eq!(rig.log(), "Fight Calm Angry Desperate Dead");
}
