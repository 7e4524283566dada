//! Charts that several tests explore.

use std::time::Duration;

use hfsm_core::{Built, Chart, Explorable, Exploration, Explorer, Life, Own, Statechart, States};

pub const SECOND: Duration = Duration::from_secs(1);

/// A number as the context, and strings as events.
pub type Cx = Own<u8, &'static str>;

pub fn build_chart(declare: impl FnOnce(&mut States<Life, Cx>)) -> Built<Life, Cx> {
    let mut states = States::new();
    declare(&mut states);
    states.chart(Statechart).unwrap()
}

pub fn create_explorer(declare: impl FnOnce(&mut States<Life, Cx>)) -> Explorer<Built<Life, Cx>> {
    Explorer::new(build_chart(declare), 0)
}

/// The distinct situations that the table of `exploration` leads from.
pub fn list_sources<D: Chart<Context: Explorable>>(exploration: &Exploration<D>) -> Vec<String> {
    let rows = exploration.build_table().rows.into_iter().skip(1);
    let mut sources = Vec::from_iter(rows.map(|row| row.from));
    sources.dedup();
    sources
}

#[derive(PartialEq, Debug)]
pub enum Order {
    Attack,
    Pause,
    Taunt { volume: u8 },
}

/// The context is the hit points.
#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u8, Order>, rule = Statechart)]
pub enum Knight {
    #[state(when(|hp, _| *hp == 0, Dead, label = "no hp"), on_event(Order::Pause, push(Paused)))]
    Alive,
    #[state(parent = Alive, on_event(Order::Attack, Swing))]
    Idle,
    #[state(parent = Alive, on(Life::Exit, |_, _| {}), after(Duration::from_secs(2), Idle))]
    #[state(on_event(Order::Taunt { volume: 9.. }, Idle, action = |_, _| {}))]
    Swing,
    #[state(on_event(Order::Pause, pop))]
    Paused,
    #[state(on(Life::Enter, |_, _| {}))]
    Dead,
}

pub fn build_knight() -> Built<Life, Own<u8, Order>> {
    let mut states = States::<Life, Own<u8, Order>>::new();
    states.add("Alive").when(|hp, _| *hp == 0, "Dead").label("no hp");
    states.find("Alive").unwrap().on_event(Order::Pause, hfsm_core::To::push("Paused"));
    states.add("Idle").parent("Alive").on_event(Order::Attack, "Swing");
    (states.add("Swing").parent("Alive").on(Life::Exit, |_, _| {}).after(2 * SECOND, "Idle"))
        .on_match(|order| matches!(order, Order::Taunt { volume: 9.. }), "Idle")
        .label("Taunt { volume: 9 .. }")
        .action(|_, _| {});
    states.add("Paused").on_event(Order::Pause, hfsm_core::To::POP);
    states.add("Dead").on(Life::Enter, |_, _| {});
    states.chart(Statechart).unwrap()
}

pub fn add_knight_inputs<D: Chart<Context = Own<u8, Order>>>(explorer: Explorer<D>) -> Explorer<D> {
    explorer
        .events([Order::Attack, Order::Pause, Order::Taunt { volume: 9 }])
        .change("hit", |hp| *hp = hp.saturating_sub(1))
        .tick(SECOND)
}
