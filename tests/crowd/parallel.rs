//! The tick on all cores.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::rig::*;

#[test]
fn parallel_tick_gives_the_same_output_errors_and_agents_in_the_same_order() {
    each_crowd!(|crowd, ids| {
        crowd.switch(&CALM, those(&ids, |n| n % 3 == 0), Guard::Nap).unwrap();
        let mut serial = crowd.clone();
        for turn in 0..8 {
            let world = World { typo: turn == 2, ..ALARM };
            let result = crowd.par_tick(&world, SECOND);
            assert_eq!(result.is_err(), world.typo);
            assert_eq!(result, serial.tick(&world, SECOND));
            assert!(crowd.drain_output().eq(serial.drain_output()), "turn {turn}");
            assert!(crowd.iter().eq(serial.iter()), "turn {turn}");
        }
        crowd.par_tick(&CALM, SECOND).unwrap();
        assert_said(&mut crowd, &ids, |n| match (n % 3, nap(n)) {
            (0, 6) => "+Rested",
            (0, _) => "",
            _ => "idle",
        });
    });
}

#[test]
fn panic_on_another_thread_reaches_the_caller_and_poisons_its_agent() {
    each_crowd!(|crowd, ids| {
        let trapped = World { trap: Some(ids.len() - 1), ..CALM };
        assert!(catch_unwind(AssertUnwindSafe(|| crowd.par_tick(&trapped, SECOND))).is_err());
        let poisoned = CrowdError::Agents(vec![(ids[ids.len() - 1], Error::Poisoned)]);
        assert_eq!(crowd.par_tick(&CALM, SECOND), Err(poisoned));
    });
}
