//! The generic sensor driver, with a timer and a raised event.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::time::Duration;

use firmware::board::read_input;
use firmware::sensor::{Driver, Event, RegisterBus, Sensor};
use hfsm_core::Machine;

firmware::define_entry!(run);

const DRIVER: Machine<Driver<RegisterBus>> = Machine::new(Sensor::chart());

fn run() -> ! {
    let mut driver = DRIVER;
    loop {
        let driver = black_box(&mut driver);
        let result = match read_input() {
            0 => driver.tick(&mut RegisterBus, Duration::from_millis(1)),
            _ => driver.send(&mut RegisterBus, Event::Measure).map(drop),
        };
        if result.is_err() {
            panic!("a call raises at most one event, which fits the queue");
        }
    }
}
