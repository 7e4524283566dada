//! `crate = ..` on all three derives. `.ci/package` runs it where `::hfsm_core` does not exist.

use std::time::Duration;

use self::facade::machines::{Chart, Lifecycle, Machine, Name, Named, Own, Statechart};

mod facade {
    pub use hfsm_core as machines;
}

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
#[life(crate = facade::machines)]
enum Phase {
    #[life(enter)]
    Begin,
    #[life(update)]
    Run,
    #[life(exit)]
    End,
}

#[derive(Named, Clone, Copy, PartialEq, Debug)]
#[named(crate = facade::machines)]
enum Alias {
    Open,
}

#[derive(Clone, Default)]
struct Counter;

impl facade::machines::Behavior<Phase, Own<u32>> for Counter {
    fn execute(&mut self, _: Phase, count: &mut u32, _: &mut facade::machines::Step) {
        *count += 1;
    }
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Phase, context = Own<u32>, crate = facade::machines, rule = Statechart)]
enum Door {
    #[state(behavior = Counter, after_ticks(1, Open))]
    Shut,
    Open,
}

#[test]
fn the_derives_reach_the_library_through_the_given_path() {
    let (mut door, mut phase_count) = (Machine::new(Door::chart()), 0);
    door.tick(&mut phase_count, Duration::ZERO).unwrap();
    assert!(door.is_in(Alias::Open));
    assert_eq!((Name::from(Alias::Open).to(), phase_count), (Some(Door::Open), 3));
}
