//! The output raises no lint, and a public chart may have private behaviors.

#![deny(
    clippy::pedantic,
    clippy::nursery,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unreachable,
    clippy::as_conversions,
    let_underscore,
    missing_copy_implementations,
    missing_debug_implementations,
    missing_docs,
    private_bounds,
    private_interfaces,
    rust_2018_idioms,
    single_use_lifetimes,
    trivial_casts,
    trivial_numeric_casts,
    unnameable_types,
    unreachable_pub,
    unused,
    unused_lifetimes,
    unused_qualifications,
    unused_results
)]

pub mod generic;

use std::time::Duration;

use hfsm_core::{Behavior, Chart, Lifecycle, Machine, Name, Named, Own, Statechart, Step};

use self::Event::Douse;

/// The phases.
#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    /// Begins.
    #[life(enter)]
    Enter,
    /// Goes on.
    #[life(update)]
    Update,
    /// Ends.
    #[life(exit)]
    Exit,
}

/// A name.
#[derive(Named, Clone, Copy, Debug)]
pub enum Label {
    /// The only one.
    Lit,
}

/// The events.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// Adds fuel.
    Fuel(u32),
    /// Puts the fire out.
    Douse,
}

#[derive(Clone, Default)]
struct Private(u32);

impl Behavior<Phase, Own<u32, Event>> for Private {
    fn execute(&mut self, _: Phase, fuel: &mut u32, _: &mut Step<'_, Event>) {
        self.0 += 1;
        *fuel += self.0;
    }
}

/// The chart.
#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(life = Phase, context = Own<u32, Event>, rule = Statechart)]
pub enum Stove {
    /// Waits.
    #[state(on_event(Event::Fuel(amount), Lit, action = |fuel, _| *fuel += amount))]
    #[state(on_event(_, stay), on(Phase::Update, |fuel, _| *fuel = 0), check = |_, _| None::<Name>)]
    Cold,
    /// Burns.
    #[state(behavior = Private, after(Duration::from_secs(1), Cold), when(|fuel, _| *fuel == 0, Cold))]
    #[state(can_exit = |_, _| true, after_with(|_, _| Duration::MAX, Cold), on_event(Douse, Cold))]
    Lit,
}

#[test]
fn a_public_chart_runs_its_private_behavior() {
    let (mut stove, mut fuel) = (Machine::new(Stove::chart()), 0);
    assert_eq!(stove.send(&mut fuel, Event::Fuel(10)), Ok(true));
    assert_eq!((stove.is_in(Label::Lit), fuel), (true, 11));
    assert_eq!((stove.send(&mut fuel, Douse), stove.leaf()), (Ok(true), Some(Stove::Cold)));
}

#[test]
fn one_hook_serves_several_phases() {
    const fn count(calls: &mut u32, _: &mut Step<'_>) {
        *calls += 1;
    }

    #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
    #[chart(life = Phase, context = Own<u32>, rule = Statechart)]
    #[chart(on(Phase::Enter | Phase::Exit, count))]
    enum Meter {
        #[state(on(Phase::Exit | Phase::Update | Phase::Enter, |calls, _| *calls += 10))]
        On,
    }

    let (mut meter, mut calls) = (Machine::new(Meter::chart()), 0);
    meter.tick(&mut calls, Duration::ZERO).unwrap();
    meter.stop(&mut calls).unwrap();
    assert_eq!(calls, 32);
}
