//! Chart files, as a designer writes them and a program loads them.

mod durations;
mod formats;
mod former_names;
mod game;
mod harness;
mod includes;
mod limits;
mod map_keys;
mod mistakes;
mod mutation;
mod names;
mod none_keyword;
mod numbers;
mod parameters;
mod saved_forms;
mod services;
mod tuning;
mod version_1;
