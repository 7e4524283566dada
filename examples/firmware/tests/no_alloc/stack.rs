//! Push and pop with a stack of fixed capacity.

use std::time::Duration;

use hfsm_core::{Chart, Error, Machine, Own, Statechart};

use crate::get_path;

const SECOND: Duration = Duration::from_secs(1);

macro_rules! declare_chart {
    ($name:ident $(, $($settings:tt)*)?) => {
        #[derive(Chart, Clone, Copy, PartialEq, Debug)]
        #[chart(context = Own<(), char>, rule = Statechart $(, $($settings)*)?)]
        #[chart(on_event('m', push(Menu)), on_event('h', push(Help)), on_event('?', push(Help)))]
        enum $name {
            Game,
            #[state(parent = Game, after(Duration::from_secs(2), Won))]
            Playing,
            #[state(parent = Game)]
            Won,
            Menu,
            Help,
            Credits,
        }
    };
}

declare_chart!(Derived);
declare_chart!(Smaller, capacity(stack = 1));
declare_chart!(Larger, capacity(stack = 3));

fn create_full_error(target: &'static str, limit: u32) -> Error {
    Error::StackFull { target: target.into(), limit }
}

#[test]
fn the_derived_capacity_is_the_number_of_distinct_push_targets() {
    let mut machine = Machine::new(Derived::chart());
    machine.send(&mut (), 'm').unwrap();
    machine.send(&mut (), 'h').unwrap();
    assert_eq!(machine.push(&mut (), "Credits"), Err(create_full_error("Credits", 2)));
    assert_eq!(get_path(&machine), "Help");
    assert_eq!(machine.suspended().count(), 3);
}

#[test]
fn a_stated_capacity_replaces_the_derived_one() {
    let mut smaller = Machine::new(Smaller::chart());
    smaller.send(&mut (), 'm').unwrap();
    assert_eq!(smaller.send(&mut (), 'h'), Err(create_full_error("Help", 1)));

    let mut larger = Machine::new(Larger::chart());
    for state in ["Menu", "Help", "Credits"] {
        larger.push(&mut (), state).unwrap();
    }
    for expected in ["Help", "Menu", "Game Playing"] {
        larger.pop(&mut ()).unwrap();
        assert_eq!(get_path(&larger), expected);
    }
    assert_eq!(larger.pop(&mut ()), Err(Error::EmptyStack));
}

#[test]
fn a_suspended_timer_continues_after_the_pop_in_a_clone_too() {
    let mut original = Machine::new(Derived::chart());
    original.tick(&mut (), SECOND).unwrap();
    original.send(&mut (), 'm').unwrap();
    for mut machine in [original.clone(), original] {
        machine.tick(&mut (), 10 * SECOND).unwrap();
        machine.pop(&mut ()).unwrap();
        assert_eq!(machine.time_in(Derived::Playing), Some(SECOND));
        machine.tick(&mut (), SECOND).unwrap();
        assert_eq!(get_path(&machine), "Game Won");
    }
}

#[test]
fn a_chart_without_push_edges_has_no_stack() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Flat {
        First,
        Second,
    }

    let mut machine = Machine::new(Flat::chart());
    assert_eq!(machine.push(&mut (), Flat::Second), Err(create_full_error("Second", 0)));
    assert_eq!(machine.pop(&mut ()), Err(Error::EmptyStack));
    assert_eq!(machine.revert(&mut ()), Err(Error::NoPrevious));
    assert_eq!(get_path(&machine), "First");
    machine.switch(&mut (), Flat::Second).unwrap();
    machine.revert(&mut ()).unwrap();
    assert_eq!(get_path(&machine), "First");
}
