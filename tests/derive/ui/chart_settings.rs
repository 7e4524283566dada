use hfsm_core::{Chart, Machine, Own, Statechart};

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>)]
enum NoRule { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(rule = Statechart)]
enum NoContext { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
enum NoSettings { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(rules = Statechart, context = Own<u32>)]
enum Misspelt { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart, rule = Statechart)]
enum Twice { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule(Statechart))]
enum Parentheses { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
#[chart(parent = A)]
#[state(start(A))]
enum Misplaced {
    #[chart(parent = B)]
    A,
    #[state(rule = Statechart)]
    B,
}

// Using them adds no error.
fn main() {
    let _ = Machine::new(NoRule::chart()).start(&mut 0_u32);
    let _ = Machine::new(Misspelt::chart()).start(&mut 0_u32);
    let _ = Machine::new(Misplaced::chart()).is_in(Misplaced::A);
}
