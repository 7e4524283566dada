//! Very large charts. These tests check results, and `.ci/scaling` checks how their work grows with `HFSM_SIZE`.

mod charts;
mod regions;
#[path = "../contract/small_stack.rs"]
mod small_stack;

use std::time::Duration;

/// Returns the number of states, regions or timers to test with.
fn get_size(default_size: usize) -> usize {
    std::env::var("HFSM_SIZE")
        .map_or(default_size, |size| size.parse().expect("a number in HFSM_SIZE"))
}

fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}
