//! The charts of the firmware binaries, and the board that they run on.

#![no_std]

pub mod blinky;
pub mod blinky_statig;
pub mod board;
pub mod sensor;
