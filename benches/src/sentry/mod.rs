//! `Alive{Patrol{Idle*,Walk}*, Combat{Chase*, Attack{Windup*,Strike,Recover}}, Flee}*, Dead`.
//!
//! `LIMIT` is where a leaf's timer runs out: 0 for `sentry`, and 1000 for `churn`, so that every tick switches.

pub mod by_hand;
pub mod ours;
pub mod with_statig;

pub const SENTRY: i32 = 0;
pub const CHURN: i32 = 1000;
