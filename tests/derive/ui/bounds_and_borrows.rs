use std::rc::Rc;
use std::time::Duration;

use hfsm_core::{Behavior, Chart, Life, Own, Statechart, Step};

enum Silent {
    Go,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32, Silent>, rule = Statechart)]
enum EventWithoutDebug {
    #[state(on_event(Silent::Go, Idle))]
    Idle,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32, &str>, rule = Statechart)]
enum BorrowedEvent {
    #[state(on_event("go", Idle))]
    Idle,
}

fn is_ready(_: &u32, _: &Step) -> bool {
    true
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32, char>, rule = Statechart)]
enum StepWithoutEvent {
    #[state(when(is_ready, Idle))]
    Idle,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum FloatDelay {
    #[state(after(Duration::from_secs_f32(0.5), Idle))]
    Idle,
}

const _: Duration = Duration::ZERO;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum DataWithoutSend {
    #[state(data(Rc<u32>, |_, _| Ok(Rc::new(0))))]
    Idle,
}

#[derive(Default)]
struct NotClone;

impl Behavior<Life, Own<u32>> for NotClone {}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32>, rule = Statechart)]
enum BehaviorWithoutClone {
    #[state(behavior = NotClone)]
    Idle,
}

fn main() {}
