//! Saving, rollback and live edits.

mod crowds;
mod damage;
mod data;
mod edits;
mod formats;
mod former_names;
mod hosts;
mod quest;
mod random_edits;
mod refusals;
mod rig;
mod rollback;
mod sample;
mod saves;
mod timers;
