//! The output needs nothing in scope, and is not misled by names that shadow the standard ones.

#![no_implicit_prelude]
#![allow(dead_code, non_camel_case_types)]

struct Option;
struct Some;
struct None;
struct Default;
struct Clone;
struct From;
struct Duration;
struct bool;
struct str;
struct u16;
struct u32;
struct u64;
struct usize;
struct isize;
mod core {}
mod hfsm_core {}

#[derive(::hfsm_core::Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Phase {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update,
    #[life(exit)]
    Exit,
    #[life(suspend)]
    Suspend,
    #[life(resume)]
    Resume,
}

#[derive(::hfsm_core::Named)]
enum Label {
    Only,
}

type Context = ::hfsm_core::Own<u8, u8>;

#[derive(Clone, Default)]
struct Data(u8);

impl ::hfsm_core::Behavior<Phase, Context> for Data {}

#[derive(::hfsm_core::Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Phase, context = Context, rule = ::hfsm_core::Statechart)]
enum Everything {
    #[state(behavior = Data, can_exit = |_, _| true, choose = |_, _| ::core::option::Option::Some(Self::A))]
    #[state(check = |_, _| ::core::option::Option::None::<Self>, on_done(B))]
    Parent,
    #[state(parent = Parent, on(Phase::Enter, |count, _| *count += 1), when(|_, _| false, B))]
    #[state(on_event(amount @ 1.., End, guard = |_, _| true, action = |count, _| *count += amount))]
    #[state(after_with(|_, _| ::core::time::Duration::MAX, B), after_ticks(9, push(B)))]
    A,
    #[state(parent = Parent, kind = Final)]
    End,
    #[state(behavior = Data, init = Data(1), every(::core::time::Duration::MAX, |_, _| {}))]
    B,
}

#[test]
fn a_chart_runs_without_the_prelude() {
    let (mut machine, mut count) = (::hfsm_core::Machine::new(Everything::chart()), 0);
    machine.send(&mut count, 5).unwrap();
    ::core::assert!(machine.is_in(Everything::B) && count == 6);
}
