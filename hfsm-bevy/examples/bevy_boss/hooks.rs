//! The boss's components, and the hooks that its chart files name.

use bevy_ecs::prelude::*;
use hfsm_bevy::Ecs;
use hfsm_core::{Life, Registry};

#[derive(Component)]
pub struct Boss {
    pub hp: i32,
    /// To the player, in metres.
    pub distance: f32,
    pub rng: fastrand::Rng,
}

/// An effect that the game should play.
#[derive(EntityEvent)]
pub struct Effect {
    pub entity: Entity,
    pub name: String,
}

/// What the game tells the boss.
#[derive(EntityEvent, Clone, Debug)]
pub struct Signal {
    pub entity: Entity,
    pub name: &'static str,
}

pub type BossContext = Ecs<&'static mut Boss, (), Signal>;

pub fn create_registry() -> Registry<Life, BossContext> {
    let mut hooks = Registry::<Life, BossContext>::new();
    hooks
        .action("play", |cx, _, name: &String| {
            cx.commands.trigger(Effect { entity: cx.entity, name: name.clone() });
        })
        .action("walk", |cx, step, speed: &f32| {
            cx.agent.distance -= speed * step.dt().as_secs_f32();
        })
        .condition("beyond", |cx, _, distance: &f32| cx.agent.distance > *distance)
        .condition("hp_at_most", |cx, _, hp: &i32| cx.agent.hp <= *hp)
        .number("dice", |cx, _, ()| cx.agent.rng.f32())
        .event("Parried", |signal, ()| signal.name == "Parried")
        .event("AnimationEnded", |signal, ()| signal.name == "AnimationEnded");
    hooks
}
