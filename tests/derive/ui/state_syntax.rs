use hfsm_core::{Chart, Machine, Own, Statechart};

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<u32, u8>, rule = Statechart)]
enum Syntax {
    #[state(behaviour = Data)]
    #[state(colour = Red)]
    #[state(kind = Paralel)]
    #[state]
    Words,
    #[state(parent(Words))]
    #[state(when = ready)]
    #[state(parent = "Words")]
    #[state(behavior = Data::new())]
    Forms,
    #[state(parent = Words, parent = Forms, check(hook), always(Words, froce))]
    Twice,
    #[state(init = 3, save)]
    Init,
    #[state(when(|_, _| true))]
    #[state(on(Life::Enter))]
    #[state(on(Life::Enter, hook, hook))]
    #[state(after_ticks(1, push))]
    #[state(after_ticks(1, push(Words, Forms)))]
    #[state(after_ticks(1, []))]
    Arguments,
    #[state(after_ticks(1, Words, forced))]
    #[state(after_ticks(1, Words, Forms))]
    #[state(after_ticks(1, Words, guard(ready)))]
    #[state(after_ticks(1, Words, label = ready))]
    #[state(on_event(1 if true, Words))]
    Options,
}

// Using it adds no error.
fn main() {
    let _ = Machine::new(Syntax::chart()).send(&mut 0_u32, 1_u8);
}
