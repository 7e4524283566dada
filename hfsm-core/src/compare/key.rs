//! Encodes a machine as bytes that are equal if and only if its parts are.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use super::parts::{Part, PartVisitor};
use super::{Comparator, StateId};
use crate::runtime::{PostponedEvent, get_tolerance};

/// A hasher that keeps its input, with integers in a form that is the same on every platform.
#[derive(Default)]
pub(crate) struct Key(pub Vec<u8>);

/// Generates the methods of `Hasher` that write an integer, as the type after `as`.
macro_rules! write_little_endian {
    ($($method:ident($integer:ty as $written:ty)),+) => {$(
        #[inline]
        fn $method(&mut self, value: $integer) {
            self.write(&(value as $written).to_le_bytes());
        }
    )+};
}

impl Hasher for Key {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    // The other signed integers are forwarded to these by default.
    write_little_endian!(
        write_u16(u16 as u16),
        write_u32(u32 as u32),
        write_u64(u64 as u64),
        write_u128(u128 as u128),
        write_usize(usize as u64),
        write_isize(isize as i64)
    );

    #[inline]
    fn finish(&self) -> u64 {
        rapidhash::v3::rapidhash_v3(&self.0)
    }
}

/// Appends each part to `key`, behind a tag.
pub(super) struct KeyEncoder<'a> {
    pub key: &'a mut Key,
    pub comparator: &'a Comparator,
    /// The first state whose data `comparator` has no function for.
    pub opaque_state: Option<StateId>,
    pub has_opaque_event: bool,
}

impl KeyEncoder<'_> {
    #[inline]
    fn write_state(&mut self, tag: u8, state: StateId) {
        let [low, high] = state.0.to_le_bytes();
        self.key.write(&[tag, low, high]);
    }

    #[inline]
    fn write_number(&mut self, tag: u8, number: i64) {
        let mut bytes = [tag; 9];
        bytes[1..].copy_from_slice(&number.to_le_bytes());
        self.key.write(&bytes);
    }

    /// Separates the machine from what follows it.
    #[inline]
    pub fn write_end(&mut self) {
        self.key.write_u8(0);
    }
}

impl PartVisitor for KeyEncoder<'_> {
    // The tags are part of the stable hash. A new part takes a new tag.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit(&mut self, part: Part<'_>) {
        match part {
            Part::Header { status, is_poisoned, has_pending_entries } => self.key.write_u8(
                status as u8 | u8::from(is_poisoned) << 2 | u8::from(has_pending_entries) << 3,
            ),
            Part::Leaf(state) => self.write_state(1, state),
            Part::Pushed(state) => self.write_state(2, state),
            Part::Suspended(state) => self.write_state(3, state),
            Part::Age { state, nanos } => {
                self.write_state(4, state);
                self.key.write_i64(nanos);
            }
            Part::Phase { progress, .. } => {
                self.key.write_u8(5 + u8::from(progress.is_entry_pending));
                self.key.write_u16(progress.phase);
                self.key.write_u32(progress.tick_count);
            }
            Part::Timer { remaining: None, .. } => self.key.write_u8(7),
            Part::Timer { remaining: Some(remaining), .. } => self.write_number(8, remaining),
            Part::Delay { nanos, .. } => self.write_number(9, nanos),
            Part::Countdown { countdown, time_left } => {
                self.write_state(17, countdown.get_owner());
                self.key.write_u32(countdown.index);
                self.key.write_u64(time_left);
            }
            Part::Data { state, value } => {
                self.key.write_u8(10);
                if !self.comparator.data_encoders.iter().any(|encode| encode(value, self.key)) {
                    self.opaque_state.get_or_insert(state);
                }
            }
            Part::History { parent, restored } => {
                self.write_state(11, parent);
                self.key.write_u16(restored.0);
            }
            Part::Previous { lane: None, state } => self.write_state(12, state),
            Part::Previous { lane: Some(lane), state } => {
                self.write_state(13, state);
                self.key.write_u16(lane);
            }
            Part::Postponed(PostponedEvent { event, is_delayed, timing }) => {
                self.key.write_u8(15 + u8::from(is_delayed));
                // A delay counts only as far as it bounds how early the event may fire.
                timing
                    .map(|(remaining, half_delay)| {
                        (remaining, half_delay.min(get_tolerance(u64::MAX)))
                    })
                    .hash(self.key);
                self.has_opaque_event |=
                    !self.comparator.data_encoders.iter().any(|encode| encode(event, self.key));
            }
            Part::Parked(parked) => {
                self.write_state(14, parked.target);
                self.key.write_u16(parked.vetoed_by.0);
            }
        }
    }
}
