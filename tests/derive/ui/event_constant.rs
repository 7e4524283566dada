use hfsm_core::{Chart, Own, Statechart};

const JUMP: u8 = 1;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<(), u8>, rule = Statechart)]
enum Keys {
    #[state(on_event(JUMP, Misspelt))]
    Right,
    #[state(on_event(JMUP, Right))]
    Misspelt,
}

fn main() {}
