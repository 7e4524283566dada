//! How an encoded record is carried by text and by binary formats.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::record::{decode_record, encode_record};
use crate::codec::portable::Bytes;

/// An encoded `R`. A binary format carries the bytes, and a text format the fields of `R`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) struct Payload<R> {
    pub bytes: Vec<u8>,
    record: PhantomData<R>,
}

impl<R> Payload<R> {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, record: PhantomData }
    }
}

impl<R: Serialize + DeserializeOwned> Serialize for Payload<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            decode_record::<R>(&self.bytes).map_err(S::Error::custom)?.serialize(serializer)
        } else {
            serializer.serialize_bytes(&self.bytes)
        }
    }
}

impl<'de, R: Serialize + Deserialize<'de>> Deserialize<'de> for Payload<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Under `#[serde(flatten)]` or an untagged enum, even a binary format claims to be text.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(PayloadVisitor(PhantomData))
        } else {
            Bytes::deserialize(deserializer).map(|Bytes(bytes)| Self::new(bytes))
        }
    }
}

struct PayloadVisitor<R>(PhantomData<R>);

impl<'de, R: Serialize + Deserialize<'de>> Visitor<'de> for PayloadVisitor<R> {
    type Value = Payload<R>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the payload of a save")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Payload::new(bytes.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(Payload::new(encode_record(&R::deserialize(MapAccessDeserializer::new(map))?)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Self::Value, A::Error> {
        Ok(Payload::new(encode_record(&R::deserialize(SeqAccessDeserializer::new(seq))?)))
    }
}
