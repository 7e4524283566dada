//! The version and the checksum around what is saved.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::{Error as _, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::LoadError;
use super::format1::{self, Upgrade};
use super::payload::Payload;
use super::record::encode_record;
use crate::codec::portable::{Bytes, Number};
use crate::program::{Definition, Program};

/// The version of the format that this release writes.
const FORMAT: u32 = 2;

/// `format` sorts before `payload` and `state`, so it is read first even where a tool sorts the keys.
const FIELDS: &[&str] = &["format", "checksum", "payload", "state"];

/// A save whose contents are an `S` in format 1, and an `R` in the current format.
///
/// Some formats drop the message of an error, so what is wrong with a save is found out on loading
/// it, not while it is deserialized.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Envelope<S, R> {
    Current {
        checksum: u32,
        payload: Payload<R>,
    },
    Format1 {
        checksum: u32,
        state: S,
    },
    /// Everything after the version has been skipped.
    Unknown {
        format: u32,
    },
}

impl<S: Upgrade<Record = R>, R: Serialize> Envelope<S, R> {
    /// `bytes` is an encoded `R`.
    pub fn seal(bytes: Vec<u8>) -> Self {
        Self::Current { checksum: crc32fast::hash(&bytes), payload: Payload::new(bytes) }
    }

    /// Verifies the version and the checksum, and returns the encoded `R`.
    pub fn open_for(&self, chart: &impl Definition) -> Result<Cow<'_, [u8]>, LoadError> {
        // A machine checks its rule when it starts, which a loaded one has done elsewhere.
        if chart.program().rule().exits_early() {
            return Err(LoadError::RuleExits);
        }
        let verify = |stored, computed| {
            if stored == computed { Ok(()) } else { Err(LoadError::Damaged { stored, computed }) }
        };
        match *self {
            Self::Current { checksum, ref payload } => {
                verify(checksum, crc32fast::hash(&payload.bytes))?;
                Ok(Cow::Borrowed(&payload.bytes))
            }
            Self::Format1 { checksum, ref state } => {
                verify(checksum, format1::compute_checksum(state))?;
                Ok(Cow::Owned(encode_record(&state.upgrade().ok_or(LoadError::NotASave)?)))
            }
            Self::Unknown { format: 0 } => Err(LoadError::NotASave),
            Self::Unknown { format } => Err(LoadError::Newer { format, supported: FORMAT }),
        }
    }
}

impl<S: Serialize, R: Serialize + DeserializeOwned> Serialize for Envelope<S, R> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        let begin = |format: u32, checksum| {
            let mut fields = serializer.serialize_struct("Save", 3)?;
            fields.serialize_field("format", &format)?;
            fields.serialize_field("checksum", checksum).map(|()| fields)
        };
        match self {
            Self::Current { checksum, payload } => {
                let mut fields = begin(FORMAT, checksum)?;
                fields.serialize_field("payload", payload)?;
                fields.end()
            }
            Self::Format1 { checksum, state } => {
                let mut fields = begin(1, checksum)?;
                fields.serialize_field("state", state)?;
                fields.end()
            }
            Self::Unknown { .. } => {
                Err(T::Error::custom("a save in an unknown format cannot be written back"))
            }
        }
    }
}

impl<'de, S: Deserialize<'de>, R: Serialize + Deserialize<'de>> Deserialize<'de>
    for Envelope<S, R>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_text = deserializer.is_human_readable();
        deserializer.deserialize_struct(
            "Save",
            FIELDS,
            EnvelopeVisitor { is_text, types: PhantomData },
        )
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    Format,
    Checksum,
    Payload,
    State,
    #[serde(other)]
    Other,
}

struct EnvelopeVisitor<S, R> {
    is_text: bool,
    types: PhantomData<(S, R)>,
}

impl<'de, S: Deserialize<'de>, R: Serialize + Deserialize<'de>> Visitor<'de>
    for EnvelopeVisitor<S, R>
{
    type Value = Envelope<S, R>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a saved state machine")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
        let Number(format) = require_field(seq.next_element()?, "format")?;
        if !matches!(format, 1 | FORMAT) {
            // In a binary format every later version is a checksum and a byte string. Errors are
            // ignored, so that even a truncated save reports its version.
            if !self.is_text && seq.next_element::<u32>().is_ok() {
                _ = seq.next_element::<Bytes>();
            }
            while self.is_text && seq.next_element::<IgnoredAny>()?.is_some() {}
            return Ok(Envelope::Unknown { format });
        }
        let Number(checksum) = require_field(seq.next_element()?, "checksum")?;
        Ok(match format {
            1 => {
                Envelope::Format1 { checksum, state: require_field(seq.next_element()?, "state")? }
            }
            _ => Envelope::Current {
                checksum,
                payload: require_field(seq.next_element()?, "payload")?,
            },
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut format, mut checksum, mut payload, mut state) = (None, None, None, None);
        while let Some(field) = map.next_key()? {
            match (field, format) {
                (Field::Format, None) => format = Some(map.next_value::<Number>()?.0),
                (Field::Checksum, None | Some(1 | FORMAT)) => {
                    checksum = Some(map.next_value::<Number>()?.0)
                }
                (Field::Payload, None | Some(FORMAT)) => payload = Some(map.next_value()?),
                (Field::State, None | Some(1)) => state = Some(map.next_value()?),
                _ => IgnoredAny = map.next_value()?,
            }
        }
        let checksum = require_field(checksum, "checksum");
        Ok(match require_field(format, "format")? {
            1 => Envelope::Format1 { checksum: checksum?, state: require_field(state, "state")? },
            FORMAT => Envelope::Current {
                checksum: checksum?,
                payload: require_field(payload, "payload")?,
            },
            format => Envelope::Unknown { format },
        })
    }
}

fn require_field<T, E: serde::de::Error>(value: Option<T>, name: &'static str) -> Result<T, E> {
    value.ok_or_else(|| E::missing_field(name))
}
