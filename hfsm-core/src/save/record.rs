//! The payload of save format 2, and its canonical encoding, which is postcard.
//!
//! The fields of these types cannot change. New data goes into an extension of the schema or of a
//! snapshot.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::LoadError;
use crate::codec::Appender;
use crate::codec::portable::{Bytes, Number, decimal};
use crate::crowd::{AgentId, BLOCK_LEN};
use crate::migrate::{Schema, Snapshot};
use crate::runtime::{Clock, MAX_NANOS};

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(super) struct MachineRecord {
    pub clock: ClockRecord,
    pub schema: Schema,
    pub machine: Snapshot,
}

/// Postcard encodes a list as its length and then its items. So with `usize` for `A`, this is the
/// prefix of the payload, after which the agents can be written and read one at a time.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(super) struct CrowdRecord<A = Vec<AgentRecord>> {
    pub clock: ClockRecord,
    pub schema: Schema,
    /// For each [`BLOCK_LEN`] indices, the generation of the next handle.
    pub generations: Vec<Number>,
    /// In iteration order.
    pub agents: A,
}

const _: () = assert!(BLOCK_LEN == 1024, "save format 2 has a generation for each 1,024 indices");

/// The parameters let a record borrow its parts.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(super) struct AgentRecord<B = Bytes, S = Snapshot> {
    pub id: AgentId,
    pub data: B,
    pub machine: S,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(super) struct ClockRecord {
    #[serde(with = "decimal")]
    pub nanos: u64,
    #[serde(with = "decimal")]
    pub ticks: u64,
}

impl From<Clock> for ClockRecord {
    fn from(Clock { nanos, ticks }: Clock) -> Self {
        Self { nanos, ticks }
    }
}

impl From<ClockRecord> for Clock {
    fn from(ClockRecord { nanos, ticks }: ClockRecord) -> Self {
        Self { nanos, ticks: ticks.min(MAX_NANOS) }
    }
}

pub(super) fn encode_record(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    append_record(record, &mut bytes);
    bytes
}

pub(super) fn append_record(record: &impl Serialize, buffer: &mut Vec<u8>) {
    postcard::serialize_with_flavor(record, Appender(buffer))
        .expect("a record has only types that postcard can encode");
}

/// Fails if `bytes` is anything but one `T`.
pub(super) fn decode_record<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, LoadError> {
    postcard::from_bytes_exact(bytes).map_err(|_| LoadError::NotASave)
}

/// Decodes a `T` from the start of `bytes`, and advances `bytes` past it.
#[inline(always)]
pub(super) fn take_record<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, LoadError> {
    let (record, rest) = postcard::take_from_bytes(bytes).map_err(|_| LoadError::NotASave)?;
    *bytes = rest;
    Ok(record)
}
