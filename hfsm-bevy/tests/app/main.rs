//! The plugin in a headless app.

#[cfg(feature = "asset")]
mod assets;
mod charts;
mod context;
mod copies;
mod errors;
mod events;
mod example;
mod exits;
#[cfg(feature = "inspect")]
mod inspector;
mod markers;
mod memory;
mod observers;
mod parallel;
mod replacing;
mod rig;
#[cfg(feature = "reflect")]
mod scenes;
mod schedules;
mod transitions;
