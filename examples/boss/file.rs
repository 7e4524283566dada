//! The same boss from `boss.toml`.

use hfsm_core::{Built, ChartFile, FileError, Life, Own, Registry, Statechart};

use super::chart::{Boss, Event};

pub fn load_chart() -> Result<Built<Life, Own<Boss, Event>>, FileError> {
    let mut hooks = Registry::<Life, Own<Boss, Event>>::new();
    hooks
        .action("play", |boss, _, effect: &String| boss.effects.push(effect.clone()))
        .action("walk", |boss, step, speed: &f32| boss.distance -= speed * step.dt().as_secs_f32())
        .condition("beyond", |boss, _, distance: &f32| boss.distance > *distance)
        .condition("hp_at_most", |boss, _, hp: &i32| boss.hp <= *hp)
        .number("dice", |boss, _, ()| boss.rng.f32())
        .event("Parried", |event, ()| *event == Event::Parried)
        .event("AnimationEnded", |event, ()| *event == Event::AnimationEnded);
    ChartFile::read(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/boss/boss.toml"))?
        .chart(&hooks, Statechart)
}
