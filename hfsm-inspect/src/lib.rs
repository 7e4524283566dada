//! A live view of a program's state machines, in a browser.
//!
//! ```no_run
//! use std::time::Duration;
//! use hfsm_core::{Life, Machine, Statechart, States};
//! use hfsm_inspect::Inspector;
//!
//! let mut states = States::<Life>::new();
//! states.add("Off").after_ticks(30, "On");
//! states.add("On").after_ticks(30, "Off");
//!
//! let inspector = Inspector::start()?; // Prints the URL.
//! let mut lamp = inspector.attach("Lamp", Machine::new(states.chart(Statechart)?));
//! loop {
//!     if !inspector.should_pause() {
//!         lamp.tick(&mut (), Duration::from_millis(16))?;
//!     }
//!     std::thread::sleep(Duration::from_millis(16));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Probe`] lists a machine, and a [`CrowdProbe`] a crowd. The machine that the browser follows is
//! recorded into a ring of its latest steps, which the browser polls. Nothing is queued for a browser.

#![warn(missing_docs)]

mod access;
mod breakpoint;
mod control;
mod crowd;
mod entry;
mod inspector;
mod probe;
mod protocol;
mod registry;
mod server;

pub use crowd::CrowdProbe;
pub use inspector::Inspector;
pub use probe::Probe;
pub use server::StartError;
