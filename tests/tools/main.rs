//! The tools for seeing and testing a machine. `tests/browser` renders what `gallery` writes.

mod charts;
mod diagrams;
mod examples;
mod gallery;
mod lints;
mod live;
mod readme;
mod recorder;
mod scenarios;

#[allow(dead_code)]
#[path = "../../examples/replay.rs"]
mod replay;

// The arena's chart and its world name each other from the root of their crate.
#[allow(dead_code)]
#[path = "../../examples/arena/src/chart.rs"]
mod chart;
#[allow(dead_code)]
#[path = "../../examples/arena/src/game.rs"]
mod game;
