//! Writes a chart file in another format.

#[cfg(feature = "scxml")]
mod scxml;
mod toml;
