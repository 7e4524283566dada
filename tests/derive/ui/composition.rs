use std::time::Duration;

use hfsm_core::{Chart, Own, Statechart, SubChart};

const SECOND: Duration = Duration::from_secs(1);

#[derive(SubChart)]
#[chart(parameters(DELAY))]
enum Approach {
    #[state(after(DELAY, Arrived))]
    Walk,
    Arrived,
}

#[derive(SubChart)]
#[chart(rule = Statechart, parameters(delay))]
enum Settings {
    Only,
}

#[derive(SubChart)]
enum Endless {
    #[state(nest = Endless)]
    Again,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum Arguments {
    #[state(nest = Approach)]
    Missing,
    #[state(nest = Approach { DELYA: SECOND })]
    Misspelt,
    #[state(nest = Endless)]
    Cycle,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum Names {
    #[state(nest = Approach { DELAY: SECOND })]
    Chase,
    #[state(nest = Approach { DELAY: SECOND })]
    Flee,
    #[state(after(SECOND, Walk), after(SECOND, Chase.Wlak), cooldown = SECOND)]
    Idle,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum Structure {
    #[state(wait(SECOND))]
    Parent,
    #[state(parent = Parent, weight(1.0, cooldown = SECOND))]
    Child,
    #[state(repeat(0, SECOND, |_, _| {}), after(SECOND, Parent, held_for = SECOND))]
    Never,
    #[state(random = |_, _| 0.5, weight(-1.0))]
    Lonely,
}

fn main() {}
