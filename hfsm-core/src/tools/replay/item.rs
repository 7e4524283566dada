//! A record in the form in which it is kept: sixteen bytes, and no borrow.

use core::time::Duration;

use crate::{EdgeId, Reason, StateId};

/// Phases and results are indices into the recorder's list of names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Item {
    /// Nanoseconds.
    Tick(u64),
    Trigger(u32),
    /// A line that was written out at once, and its length in the recorder's texts.
    Text(Topic, u32),
    Phase(StateId, u32),
    Entered(StateId),
    Exited(StateId),
    Suspended(StateId),
    Resumed(StateId),
    Switch(StateId, StateId, Reason),
    Took(EdgeId),
    Vetoed(StateId, StateId, Reason),
    Dropped(StateId, Option<StateId>),
    /// The index of the result's name, and the length of its explanation in the recorder's texts.
    Considered(Reason, u16, u32),
}

const _: () = assert!(size_of::<Item>() == 16);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Topic {
    Call,
    Raised,
    Ignored,
    Failed,
    Note,
}

/// Where a state is. The page knows these by their names.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Presence {
    /// Nothing has been heard of it, and the recorder may have joined a running machine.
    Unknown,
    Absent,
    Active,
    Suspended,
}

impl Item {
    pub fn tick(dt: Duration) -> Self {
        Self::Tick(dt.as_nanos().try_into().unwrap_or(u64::MAX))
    }

    pub fn dt(self) -> Option<Duration> {
        if let Self::Tick(nanos) = self { Some(Duration::from_nanos(nanos)) } else { None }
    }

    pub fn begins_step(self) -> bool {
        matches!(self, Self::Tick(..) | Self::Trigger(_) | Self::Text(Topic::Call, _))
    }

    /// How many bytes of the recorder's texts belong to this item.
    pub fn get_text_len(self) -> usize {
        if let Self::Text(_, len) | Self::Considered(.., len) = self { len as usize } else { 0 }
    }

    /// The state that this item moves, and where to.
    pub fn presence(self) -> Option<(StateId, Presence)> {
        match self {
            Self::Entered(state) | Self::Resumed(state) => Some((state, Presence::Active)),
            Self::Suspended(state) => Some((state, Presence::Suspended)),
            Self::Exited(state) => Some((state, Presence::Absent)),
            _ => None,
        }
    }
}
