use hfsm_core::{Chart, Own, Statechart};

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum Collisions {
    #[state(former_names("Walk", "Idle"))]
    Sneak,
    #[state(former_names("Walk"))]
    Idle,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum Target {
    #[state(former_names("Walk"))]
    Sneak,
    #[state(always(Walk))]
    Idle,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart, former_names("Global"))]
enum Syntax {
    #[state(former_names(Walk))]
    Sneak,
}

fn main() {}
