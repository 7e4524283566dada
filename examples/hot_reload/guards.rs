//! The game: a crowd of guards, and the hooks that their chart file may name.

use std::time::Duration;

use hfsm_core::{Built, Crowd, InWorld, Life, Registry};

pub type Game = InWorld<Guard, ()>;
pub type Guards = Crowd<Built<Life, Game>>;

pub struct Guard {
    x: f32,
    facing: f32,
    energy: f32,
    rng: fastrand::Rng,
}

pub fn hooks() -> Registry<Life, Game> {
    let mut hooks = Registry::<Life, Game>::new();
    hooks
        .action("turn", |cx, _, ()| cx.agent.facing *= -1.0)
        .action("walk", |cx, step, speed: &f32| {
            cx.agent.x += cx.agent.facing * speed * step.dt().as_secs_f32();
        })
        .action("energy", |cx, step, rate: &f32| cx.agent.energy += rate * step.dt().as_secs_f32())
        .condition("energy_below", |cx, _, level: &f32| cx.agent.energy < *level)
        .delay("between", |cx, _, &[short, long]: &[Duration; 2]| {
            short + long.saturating_sub(short).mul_f32(cx.agent.rng.f32())
        });
    hooks
}

pub fn spawn(chart: Built<Life, Game>) -> Guards {
    let mut guards = Crowd::new(chart);
    for (seed, energy) in [(1, 100.0), (2, 70.0), (3, 40.0)] {
        guards.spawn(Guard { x: 0.0, facing: -1.0, energy, rng: fastrand::Rng::with_seed(seed) });
    }
    guards
}

pub fn picture(guards: &Guards) -> String {
    let mut all: Vec<_> = guards.iter().collect();
    all.sort_by_key(|&(id, _)| id);
    let one = |(id, Guard { x, energy, .. }): (_, &Guard)| {
        let state = guards.leaf(id).unwrap_or("-".into());
        format!("{state:<6} x={x:<5.1} energy={energy:<3.0}")
    };
    all.into_iter().map(one).collect::<Vec<_>>().join(" | ").trim_end().into()
}
