use hfsm_core::{Chart, Own, Statechart};

#[derive(Debug)]
enum Event {
    Jump,
    Land,
    Hit(u32),
}

use Event::Jump;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<(), Event>, rule = Statechart)]
enum Bindings {
    #[state(on_event(Jump, Misspelt))]
    Right,
    #[state(on_event(Jmup, Right, action = |_, _| {}))]
    Misspelt,
    #[state(on_event(Land, Right))]
    NotImported,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<(), Event>, rule = Statechart)]
enum Paths {
    #[state(on_event(Event::Hti(_), stay, action = |_, _| {}))]
    Misspelt,
}

fn main() {}
