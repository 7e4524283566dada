//! The boss of `examples/boss/boss.toml` in a headless app. Edit that file, or one that it includes,
//! during the fight.

pub mod hooks;

use std::time::Duration;

use bevy_app::{ScheduleRunnerPlugin, prelude::*};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, common_conditions::on_timer};
use hfsm_bevy::{ChartHandle, ChartPlugin, Entered};
use hfsm_core::{Built, Life, Statechart};
use hooks::{Boss, BossContext, Effect, Signal};

pub type BossChart = Built<Life, BossContext>;

pub fn create_app() -> App {
    let assets = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/boss").into(),
        watch_for_changes_override: Some(true),
        ..AssetPlugin::default()
    };
    let charts = ChartPlugin::from_files(hooks::create_registry(), Statechart).event(Signal::clone);
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, charts))
        .add_systems(Startup, spawn_boss)
        .add_systems(Update, damage_boss.run_if(on_timer(Duration::from_secs(1))))
        .add_observer(play_effect)
        .add_observer(exit_on_death);
    app
}

fn spawn_boss(mut commands: Commands, assets: Res<AssetServer>) {
    let boss = Boss { hp: 100, distance: 8.0, rng: fastrand::Rng::with_seed(1) };
    commands.spawn((boss, ChartHandle::<BossChart>(assets.load("boss.toml"))));
}

fn damage_boss(mut boss: Single<&mut Boss>) {
    boss.hp -= 4;
}

fn play_effect(effect: On<Effect>, mut commands: Commands) {
    println!("    {}", effect.name);
    if effect.name == "telegraph" {
        commands.trigger(Signal { entity: effect.entity, name: "AnimationEnded" });
    }
}

fn exit_on_death(entered: On<Entered<BossChart>>, mut exit: MessageWriter<AppExit>) {
    println!("{}", entered.state);
    if entered.state == "Dead" {
        exit.write(AppExit::Success);
    }
}

fn main() -> AppExit {
    create_app().add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_millis(16))).run()
}
