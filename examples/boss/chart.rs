//! The boss as a derived chart, with the data that its hooks work on.

use std::time::Duration;

use hfsm_core::{Chart, Life, Own, Statechart, Step, SubChart};

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub struct Boss {
    pub hp: i32,
    /// To the player, in metres.
    pub distance: f32,
    pub rng: fastrand::Rng,
    /// What the game should play in this frame.
    pub effects: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Event {
    Parried,
    AnimationEnded,
}

fn play(effect: &'static str) -> impl Fn(&mut Boss, &mut Step<Event>) {
    move |boss, _| boss.effects.push(effect.into())
}

#[derive(SubChart)]
#[chart(parameters(SPEED))]
enum Approach {
    #[state(on(Life::Update, |boss, step| boss.distance -= SPEED * step.dt().as_secs_f32()))]
    #[state(when(|boss, _| boss.distance <= 2.0, Arrived), after(millis(2000), TimedOut))]
    Walk,
    #[state(kind = Final)]
    Arrived,
    #[state(kind = Final)]
    TimedOut,
}

#[derive(SubChart)]
#[chart(parameters(SPEED, SLAM_WEIGHT))]
enum Phase {
    #[state(nest = Approach { SPEED: SPEED })]
    #[state(on_done_of(Arrived, Attack), on_done_of(TimedOut, Volley))]
    Chase,
    #[state(random = |boss, _| boss.rng.f32())]
    Attack,
    #[state(parent = Attack, weight(1), on(Life::Enter, play("swipe")), after(millis(600), Chase))]
    Swipe,
    #[state(parent = Attack, weight(2, cooldown = millis(3000)), on_done(Chase))]
    #[state(run(play("telegraph")), wait(millis(500)), repeat(3, millis(200), play("shot")))]
    #[state(wait_for(Event::AnimationEnded), run(play("recover")), wait(millis(300)))]
    Volley,
    #[state(parent = Attack, weight(SLAM_WEIGHT, cooldown = millis(5000)), on_done(Chase))]
    #[state(run(play("leap")), wait(millis(800)), run(play("slam")), wait(millis(400)))]
    Slam,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Boss, Event>, rule = Statechart, when(|boss, _| boss.hp <= 0, Dead, force))]
pub enum BossState {
    #[state(when(|boss, _| boss.distance > 20.0, Leash, held_for = millis(1000)))]
    #[state(when(|boss, _| boss.hp <= 30, Desperate), when(|boss, _| boss.hp <= 60, Angry))]
    #[state(on_event(Event::Parried, push(Stagger), cooldown = millis(4000)))]
    Fight,
    #[state(parent = Fight, nest = Phase { SPEED: 2.0, SLAM_WEIGHT: 0.0 })]
    Calm,
    #[state(parent = Fight, nest = Phase { SPEED: 3.0, SLAM_WEIGHT: 2.0 })]
    Angry,
    #[state(parent = Fight, nest = Phase { SPEED: 5.0, SLAM_WEIGHT: 6.0 })]
    Desperate,
    #[state(parent = Fight, after(millis(700), pop))]
    Stagger,
    #[state(parent = Fight, kind = ShallowHistory)]
    LastPhase,
    #[state(when(|boss, _| boss.distance <= 10.0, LastPhase, held_for = millis(500)))]
    Leash,
    #[state(kind = Final)]
    Dead,
}
