//! An enemy in a headless app: it patrols, chases, strikes, is stunned, flees and dies.

use std::fmt::Write;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use hfsm_bevy::{ChartPlugin, Ecs, StateMachine};
use hfsm_core::{Chart, ContextOf, Lifecycle, Named, Statechart, Step};

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Life {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    Fixed,
    #[life(exit)]
    Exit,
}

#[derive(Component)]
struct Body {
    x: f32,
    hp: i32,
    strike_count: u32,
    rng: fastrand::Rng,
}

#[derive(Resource)]
struct PlayerX(f32);

#[derive(EntityEvent, Clone, Debug)]
struct Hit(#[event_target] Entity, i32);

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(life = Life, context = Ecs<&'static mut Body, Res<'static, PlayerX>, Hit>, rule = Statechart)]
enum Enemy {
    #[state(when(|cx, _| cx.agent.hp <= 0, Dead, force))]
    #[state(on_event(Hit(_, damage), push(Stunned), action = |cx, _| cx.agent.hp -= damage))]
    // Reached when `Strike` vetoes the stun.
    #[state(on_event(Hit(_, damage), stay, action = |cx, _| cx.agent.hp -= damage))]
    Alive,
    #[state(parent = Alive, when(|cx, _| get_offset(cx).abs() < 5.0, Combat))]
    Patrol,
    #[state(parent = Patrol)]
    #[state(after_with(|cx, _| Duration::from_millis(cx.agent.rng.u64(1000..=2000)), Walk))]
    Idle,
    #[state(parent = Patrol, after(Duration::from_secs(2), Idle))]
    #[state(on(Life::Fixed, |cx, step| move_body(1.0, cx, step)))]
    Walk,
    #[state(parent = Alive, when(|cx, _| cx.agent.hp < 30, Flee))]
    Combat,
    #[state(parent = Combat, when(|cx, _| get_offset(cx).abs() < 1.0, Attack))]
    #[state(on(Life::Fixed, |cx, step| move_body(3.0 * get_offset(cx).signum(), cx, step)))]
    Chase,
    #[state(parent = Combat)]
    Attack,
    #[state(parent = Attack, after(Duration::from_millis(750), Strike))]
    Windup,
    #[state(parent = Attack, after(Duration::from_millis(500), Recover))]
    #[state(on(Life::Enter, |cx, _| cx.agent.strike_count += 1))]
    #[state(can_exit = |_, step| step.is_heading_to(Self::Recover))]
    Strike,
    #[state(parent = Attack, after(Duration::from_millis(500), Chase))]
    Recover,
    #[state(parent = Alive, when(|cx, _| get_offset(cx).abs() > 8.0, Patrol))]
    #[state(on(Life::Fixed, |cx, step| move_body(-4.0 * get_offset(cx).signum(), cx, step)))]
    Flee,
    #[state(parent = Alive, after(Duration::from_millis(500), pop))]
    Stunned,
    Dead,
}

/// Returns the player's position relative to the enemy.
fn get_offset(cx: &ContextOf<Enemy>) -> f32 {
    cx.world.0 - cx.agent.x
}

fn move_body(speed: f32, cx: &mut ContextOf<Enemy>, step: &Step<Hit>) {
    cx.agent.x += speed * step.dt().as_secs_f32();
}

/// A scripted fight, at four frames and eight physics steps a second.
pub fn play_fight() -> String {
    let plugin = ChartPlugin::new(Enemy::chart()).phase(FixedUpdate, Life::Fixed).event(Hit::clone);
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin))
        .insert_resource(Time::<Fixed>::from_hz(8.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(2));
    // The first frame only starts the clocks.
    app.update();

    let body = Body { x: 0.0, hp: 100, strike_count: 0, rng: fastrand::Rng::with_seed(7) };
    let enemy = app.world_mut().spawn((body, StateMachine::new(Enemy::chart()))).id();
    let mut log = String::new();
    for frame in 1..=52 {
        match frame {
            23 | 27 | 36 => app.world_mut().trigger(Hit(enemy, 25)),
            50 => app.world_mut().trigger(Hit(enemy, 40)),
            _ => {}
        }
        app.insert_resource(PlayerX(if frame < 16 { 20.0 } else { 6.0 }));
        app.update();

        let leaf = app.world().get::<StateMachine<Enemy>>(enemy).unwrap().leaf().unwrap();
        let Body { x, hp, strike_count, .. } = app.world().get(enemy).unwrap();
        let state = leaf.name();
        writeln!(log, "{frame:>2} {state:<8} x={x:<5.2} hp={hp:<3} strikes={strike_count}")
            .unwrap();
    }
    log
}

fn main() {
    print!("{}", play_fight());
}
