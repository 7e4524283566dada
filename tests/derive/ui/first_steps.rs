use std::time::Duration;

use hfsm_core::{Chart, Own, Statechart};

const SECOND: Duration = Duration::from_secs(1);

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum Delays {
    #[state(after(3 * SECOND, Number))]
    Product,
    #[state(every(1.5, |_, _| ()))]
    Number,
    #[state(after(|tries, _| SECOND * *tries, Product))]
    Computed,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum Hooks {
    #[state(when(|hp| *hp == 0, Swapped))]
    OneArgument,
    #[state(when(OneArgument, |hp, _| *hp > 0))]
    Swapped,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum NoEventType {
    #[state(on_event('q', stay))]
    Waiting,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum Fine {
    #[state(on_event((), stay), on_event(_, stay), after(SECOND.saturating_mul(3), stay))]
    Waiting,
}

fn main() {}
