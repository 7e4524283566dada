//! The blinky chart, driven by events.

#![no_std]
#![no_main]

use core::hint::black_box;

use firmware::blinky::{Blinky, Led, read_event};
use hfsm_core::Machine;

firmware::define_entry!(run);

fn run() -> ! {
    let (mut machine, mut led) = (Machine::new(Blinky::chart()), Led::default());
    loop {
        // As in an interrupt handler, the compiler knows nothing about the machine's current state.
        if black_box(&mut machine).send(&mut led, read_event()).is_err() {
            panic!("no hook of this chart can fail");
        }
    }
}
