//! The guards' chart and all its hooks.

use std::time::Duration;

use glam::Vec2;
use hfsm_core::{Chart, Emitter, Emitting, Life, Statechart, Step};

use crate::game::{ARENA, Hero};

const SIGHT: f32 = 13.0;
const BEAT: f32 = 30.0;
const LUNGE: f32 = 9.0;
const WINDUP: Duration = Duration::from_millis(500);
const STRIKE: Duration = Duration::from_millis(150);
pub const FULL_HEALTH: i32 = 3;

#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(context = Emitting<Body, Hero, Deed, Event>, rule = Statechart)]
pub enum Guard {
    #[state(on(Life::Enter, |cx, _| cx.agent.health = FULL_HEALTH))]
    #[state(on_event(Event::Blast, Down, guard = |cx, _| cx.agent.health == 1, label = "last hit"))]
    // A push, so that the guard goes on with whatever the blast interrupted.
    #[state(on_event(Event::Blast, push(Stunned), action = |cx, _| cx.agent.health -= 1))]
    Up,
    #[state(parent = Up, on_event(Event::Alarm, Combat))]
    #[state(when(|cx, _| distance(cx) < SIGHT, Combat, action = shout, label = "sees hero"))]
    Patrol,
    #[state(parent = Patrol, after_with(a_while, Walk))]
    Idle,
    #[state(parent = Patrol, after_with(a_while, Idle))]
    #[state(on(Life::Enter, |cx, _| cx.agent.aim_near_post()))]
    #[state(on(Life::Update, |cx, step| cx.agent.run(cx.agent.aim, 3.5, step)))]
    Walk,
    #[state(parent = Up, when(|cx, _| cx.agent.health == 1, Flee, label = "wounded"))]
    #[state(when(|cx, _| distance(cx) > 3.0 * SIGHT, Patrol, label = "lost hero"))]
    Combat,
    #[state(parent = Combat, when(|cx, _| distance(cx) < LUNGE, Attack, label = "in reach"))]
    #[state(on(Life::Update, |cx, step| cx.agent.run(cx.world.at, cx.agent.pace, step)))]
    Chase,
    #[state(parent = Combat)]
    Attack,
    // The aim is where the hero will be, so only a turn avoids the blow.
    #[state(parent = Attack, after(WINDUP, Strike))]
    #[state(on(Life::Enter, |cx, _| cx.agent.aim = cx.world.ahead(WINDUP + STRIKE)))]
    Windup,
    #[state(parent = Attack, after(STRIKE, Recover, action = land_blow))]
    #[state(on(Life::Update, |cx, step| cx.agent.run(cx.agent.aim, 70.0, step)))]
    Strike,
    #[state(parent = Attack, after(Duration::from_millis(900), Chase))]
    Recover,
    #[state(parent = Up, after(Duration::from_secs(4), Patrol, action = |cx, _| cx.agent.health += 1))]
    #[state(on(Life::Update, |cx, step| cx.agent.run(away(cx), 9.0, step)))]
    Flee,
    #[state(parent = Up, after(Duration::from_millis(1100), pop), on(Life::Update, reel))]
    Stunned,
    #[state(after(Duration::from_secs(15), Up))]
    Down,
}

/// What the game tells a guard.
#[derive(Debug)]
pub enum Event {
    Alarm,
    Blast,
}

/// What a guard does to the game, and where.
#[derive(Clone, Copy)]
pub enum Deed {
    Shout(Vec2),
    Blow(Vec2),
}

#[derive(Clone, PartialEq, Debug)]
pub struct Body {
    pub at: Vec2,
    /// Where it walks to, or will strike.
    pub aim: Vec2,
    pub health: i32,
    post: Vec2,
    pace: f32,
    rng: fastrand::Rng,
}

impl Body {
    pub fn new(at: Vec2, mut rng: fastrand::Rng) -> Self {
        Self { at, aim: at, health: FULL_HEALTH, post: at, pace: 10.0 + 6.0 * rng.f32(), rng }
    }

    fn aim_near_post(&mut self) {
        self.aim = self.post + (Vec2::new(self.rng.f32(), self.rng.f32()) - 0.5) * BEAT;
    }

    fn run(&mut self, goal: Vec2, speed: f32, step: &Step<Event>) {
        let reach = speed * step.dt().as_secs_f32();
        self.at = self.at.move_towards(goal, reach).clamp(Vec2::ZERO, ARENA);
    }
}

type Cx<'a> = Emitter<'a, Body, Hero, Deed>;

fn distance(cx: &Cx) -> f32 {
    cx.agent.at.distance(cx.world.at)
}

fn away(cx: &Cx) -> Vec2 {
    cx.agent.at + (cx.agent.at - cx.world.at).normalize_or(Vec2::X) * SIGHT
}

fn a_while(cx: &mut Cx, _: &Step<Event>) -> Duration {
    Duration::from_millis(cx.agent.rng.u64(500..3000))
}

fn shout(cx: &mut Cx, _: &mut Step<Event>) {
    cx.outbox.emit(Deed::Shout(cx.agent.at));
}

fn land_blow(cx: &mut Cx, _: &mut Step<Event>) {
    cx.outbox.emit(Deed::Blow(cx.agent.at));
}

fn reel(cx: &mut Cx, step: &mut Step<Event>) {
    if step.time_in_state() < Duration::from_millis(200) {
        cx.agent.run(away(cx), 30.0, step);
    }
}
