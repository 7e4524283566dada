//! The blinky chart in statig, driven by the same events.

#![no_std]
#![no_main]

use core::hint::black_box;

use firmware::blinky::{Led, read_event};
use firmware::blinky_statig::Blinky;
use statig::prelude::*;

firmware::define_entry!(run);

fn run() -> ! {
    let mut machine = Blinky(Led::default()).state_machine();
    loop {
        black_box(&mut machine).handle(&read_event());
    }
}
