//! Prints how much RAM each machine takes.

use firmware::sensor::{Driver, RegisterBus};
use firmware::{blinky, blinky_statig};
use hfsm_core::Machine;
use statig::blocking::StateMachine;

fn main() {
    for (binary, size) in [
        ("blinky", size_of::<(Machine<blinky::Blinky>, blinky::Led)>()),
        ("blinky_statig", size_of::<StateMachine<blinky_statig::Blinky>>()),
        ("sensor", size_of::<(Machine<Driver<RegisterBus>>, RegisterBus)>()),
    ] {
        println!("{binary}: the machine and its context take {size} bytes");
    }
}
