use hfsm_core::{Chart, Life, Machine, Own, Statechart};
use std::time::Duration;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<()>, rule = Statechart)]
enum Flawed {
    #[state(start(End))]
    Ground,
    #[state(parent = Ground, after_ticks(1, [Idle, Move]))]
    Idle,
    #[state(parent = Ground, every(Duration::ZERO, |_, _| {}), on_done(Idle))]
    Move,
    #[state(kind = Final)]
    End,
    #[state(parent = End)]
    Encore,
    #[state(kind = Parallel)]
    Hollow,
    #[state(kind = Parallel)]
    Both,
    #[state(parent = Both, kind = Final)]
    Over,
    #[state(kind = DeepHistory)]
    Top,
    #[state(start(Page, guard = |_, _| true))]
    Menu,
    #[state(parent = Menu, start(Line), start(Line))]
    Page,
    #[state(parent = Page)]
    Line,
    #[state(parent = Menu, kind = DeepHistory, on(Life::Enter, |_, _| {}))]
    Busy,
    #[state(parent = Menu, kind = ShallowHistory, start(Busy))]
    Echo,
    #[state(always(Tock))]
    Tick,
    #[state(always(Tick))]
    Tock,
}

// Each `parent` belongs to the variant after it.
seq_macro::seq!(N in 1..=256 {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Abyss {
        #(S~N, #[state(parent = S~N)])*
        S257,
    }
});

// Using it adds no error.
fn main() {
    let _ = Machine::new(Flawed::chart()).start(&mut ());
}
