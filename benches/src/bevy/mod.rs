//! The sentry as entities of a headless Bevy app. One step is a whole `App::update`, on one thread.

pub mod ours;
pub mod with_seldom_state;
