//! What the library promises, checked on a built and on a derived chart alike.
//!
//! A test declares its chart once with `chart!` and drives both forms with `both!`. Each call on the
//! rig returns what the hooks saw: `+A` is Enter, `A` Update, `-A` Exit, `A.Render` any other phase,
//! `(text)` a remark by a hook or action, and `[text]` the call's result unless it is the usual one.
//!

#[macro_use]
mod declare;
mod probe;
mod rig;

mod allocation;
mod always;
mod awkward;
mod causes;
mod choosing;
mod common_faults;
mod cooldowns;
mod crossing;
mod data;
mod edges;
mod events;
mod explaining;
mod failures;
mod frame_rate;
mod history;
mod limits;
mod lookup;
mod mistakes;
mod owned;
mod poison;
mod postponed;
mod regions;
mod requests;
mod rules;
mod selection;
mod sequences;
mod small_stack;
mod stack;
mod standard_traits;
mod sub_charts;
mod ticks;
mod timers;
mod types;
mod vetoes;
mod weights;

mod prelude {
    pub use std::time::Duration;

    pub use hfsm_core::*;

    pub use crate::probe::Event::{Cue, Hit};
    pub use crate::probe::*;
    pub use crate::rig::*;
}
