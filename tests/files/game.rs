//! The program that the files in these tests are written for.

use std::fmt::Write;
use std::time::Duration;

use hfsm_core::{
    Behavior, Built, ChartFile, FileError, Life, Machine, Name, Own, Registry, Statechart, Step,
    Trace,
};
use serde::{Deserialize, Serialize};

pub const VERSION_1: &str = include_str!("fixtures/version_1.toml");

pub type Game = Own<Agent, Event>;
pub type GameChart = Built<Life, Game>;

#[derive(Default)]
pub struct Agent {
    pub luck: u32,
    pub ticks: u32,
    pub said: Vec<String>,
}

#[derive(Debug)]
pub enum Event {
    Reset,
    Poke,
    Hit(u32),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Stride {
    pub steps: u32,
}

impl Behavior<Life, Game> for Stride {
    fn execute(&mut self, _: Life, _: &mut Agent, _: &mut Step<Event>) {
        self.steps = self.steps.saturating_sub(1);
    }

    fn check(&self, _: &Agent, _: &Step<Event>) -> Option<Name> {
        (self.steps == 0).then(|| "Idle".into())
    }
}

#[derive(Deserialize)]
struct Pick {
    below: u32,
    state: String,
}

pub fn hooks() -> Registry<Life, Game> {
    let mut hooks = Registry::<Life, Game>::new();
    hooks
        .action("count", |agent, _, ()| agent.ticks += 1)
        .action("say", |agent, _, word: &String| agent.said.push(word.clone()))
        .condition("even", |agent, _, ()| agent.luck % 2 == 0)
        .condition("luck_below", |agent, _, limit: &u32| agent.luck < *limit)
        .event("Reset", |event, ()| matches!(event, Event::Reset))
        .event("Poke", |event, ()| matches!(event, Event::Poke))
        .event("Hit", |event, min: &u32| matches!(event, Event::Hit(damage) if damage >= min))
        .delay("per_luck", |agent, _, each: &Duration| each.saturating_mul(agent.luck))
        .check("lucky", |agent, _, state: &String| (agent.luck > 6).then(|| state.into()))
        .choose("pick", |agent, _, pick: &Pick| {
            (agent.luck < pick.below).then(|| (&pick.state).into())
        })
        .behavior("stride", |stride: Stride| stride);
    hooks
}

pub fn load(toml: impl AsRef<[u8]>) -> Result<GameChart, FileError> {
    ChartFile::from_toml("chart.toml", toml)?.chart(&hooks(), Statechart)
}

pub fn errors(toml: impl AsRef<[u8]>) -> String {
    load(toml).unwrap_err().to_string()
}

/// All that can be seen of a run of `calls` random calls, the same calls for every chart.
pub fn play(chart: GameChart, calls: u32) -> String {
    let mut machine = Machine::new(chart).observed_by(Trace::new());
    let (mut agent, mut rng, mut log) =
        (Agent::default(), fastrand::Rng::with_seed(1), String::new());
    for _ in 0..calls {
        agent.luck = rng.u32(..10);
        let result = match rng.u32(..40) {
            0 => machine.send(&mut agent, Event::Reset).map(drop),
            1..4 => machine.send(&mut agent, Event::Poke).map(drop),
            4..10 => machine.send(&mut agent, Event::Hit(rng.u32(..10))).map(drop),
            _ => machine.tick(&mut agent, Duration::from_millis(200)),
        };
        let (trace, said) = (machine.observer_mut().take(), std::mem::take(&mut agent.said));
        writeln!(log, "{trace}{result:?} {said:?} {}", agent.ticks).unwrap();
    }
    log
}

/// The tables of a chart, as text to compare.
pub fn tables(chart: &GameChart) -> String {
    format!("{:#?}", chart.outline())
}
