use hfsm_core::{Behavior, Chart, Life, Own, Statechart, Step};

fn changes(_: &mut u32, _: &mut Step) {}

#[derive(Clone, Default)]
struct NoImpl;

#[derive(Clone)]
struct NoDefault;

impl Behavior<Life, Own<u32>> for NoDefault {}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum Hooks {
    #[state(when(|count, _| *count, Delay))]
    Condition,
    #[state(after(f32::MAX, Condition))]
    Delay,
    #[state(on(Life::Render, changes))]
    Phase,
    #[state(on(Life::Update, chagnes))]
    Function,
    #[state(behavior = NoImpl)]
    NotABehavior,
    #[state(behavior = NoDefault)]
    NoValue,
}

fn main() {}
