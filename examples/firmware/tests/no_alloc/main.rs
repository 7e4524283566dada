//! Derived charts on the host, with hfsm-core built without its `alloc` feature.

mod drivers;
mod queues;
mod services;
mod stack;
mod statecharts;

use hfsm_core::{Chart, Machine, Named};

/// The names of the active states in document order, separated by spaces.
fn get_path<D: Chart>(machine: &Machine<D>) -> String {
    Vec::from_iter(machine.active().map(|state| state.name().to_owned())).join(" ")
}
