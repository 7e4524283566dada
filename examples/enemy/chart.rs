//! The enemy's chart and all its hooks.

use std::time::Duration;

use hfsm_core::{Actor, Chart, InWorld, Lifecycle, Statechart, Step};

use self::Event::Hit;
use super::{Body, World};

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Life {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    FixedUpdate,
    Render,
    #[life(exit)]
    Exit,
}

#[derive(Debug)]
pub enum Event {
    Hit { damage: i32 },
}

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(life = Life, context = InWorld<Body, World, Event>, rule = Statechart)]
#[chart(on(Life::Render, |cx, step| cx.agent.draw(step.leaf())))]
pub enum Enemy {
    #[state(when(|cx, _| cx.agent.hp <= 0, Dead, force))]
    #[state(on_event(Hit { damage }, push(Stunned), action = |cx, _| cx.agent.hp -= damage))]
    // Reached when `Strike` vetoes the stun.
    #[state(on_event(Hit { damage }, stay, action = |cx, _| cx.agent.hp -= damage))]
    Alive,
    #[state(parent = Alive, when(|cx, _| gap(cx).abs() < 5.0, Combat, label = "sees player"))]
    Patrol,
    #[state(parent = Patrol, after_with(one_to_two_seconds, Walk))]
    Idle,
    #[state(parent = Patrol, after(Duration::from_secs(2), Idle))]
    #[state(on(Life::FixedUpdate, |cx, step| cx.agent.run(1.0, step.dt())))]
    Walk,
    #[state(parent = Alive, when(|cx, _| cx.agent.hp < 30, Flee, label = "wounded"))]
    Combat,
    #[state(parent = Combat, when(|cx, _| gap(cx).abs() < 1.0, Attack, label = "in reach"))]
    #[state(on(Life::FixedUpdate, |cx, step| cx.agent.run(3.0 * gap(cx).signum(), step.dt())))]
    Chase,
    #[state(parent = Combat)]
    Attack,
    #[state(parent = Attack, after(Duration::from_millis(750), Strike))]
    Windup,
    #[state(parent = Attack, after(Duration::from_millis(500), Recover))]
    #[state(on(Life::Enter, |cx, _| cx.agent.blows += 1))]
    #[state(can_exit = |_, step| step.is_heading_to(Self::Recover))]
    Strike,
    #[state(parent = Attack, after(Duration::from_millis(500), Chase))]
    Recover,
    #[state(parent = Alive, when(|cx, _| gap(cx).abs() > 8.0, Patrol, label = "safe"))]
    #[state(on(Life::FixedUpdate, |cx, step| cx.agent.run(-4.0 * gap(cx).signum(), step.dt())))]
    Flee,
    #[state(parent = Alive, after(Duration::from_millis(500), pop))]
    Stunned,
    Dead,
}

fn gap(cx: &Actor<Body, World>) -> f32 {
    cx.world.player_x - cx.agent.x
}

fn one_to_two_seconds(cx: &mut Actor<Body, World>, _: &Step<Event>) -> Duration {
    Duration::from_millis(cx.agent.rng.u64(1000..=2000))
}
