//! Integers and bytes that survive a tool that reads every JSON number as an `f64`.
//!
//! Binary formats get the plain value.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A 64-bit integer, which is a decimal string in a text format. For `#[serde(with)]`.
pub(crate) mod decimal {
    use core::str::FromStr;

    use super::{Deserialize, Deserializer, Error, Serialize, Serializer, String, fmt};

    #[inline]
    pub fn serialize<T: Serialize + fmt::Display, S: Serializer>(
        value: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(value)
        } else {
            value.serialize(serializer)
        }
    }

    #[inline]
    pub fn deserialize<'de, T, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error>
    where
        T: Deserialize<'de> + FromStr<Err: fmt::Display>,
    {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
        } else {
            T::deserialize(deserializer)
        }
    }
}

/// A `u32` that a text format may also spell as a float, such as `3.0`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Number(#[serde(deserialize_with = "deserialize_u32")] pub u32);

/// Reads a `u32` as [`Number`] does. For `#[serde(deserialize_with)]`.
#[inline]
pub(crate) fn deserialize_u32<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    if !deserializer.is_human_readable() {
        return u32::deserialize(deserializer);
    }
    let number = f64::deserialize(deserializer)?;
    if f64::from(number as u32) == number {
        Ok(number as u32)
    } else {
        Err(D::Error::invalid_value(serde::de::Unexpected::Float(number), &"u32"))
    }
}

/// A byte string, which is Base64 in a text format.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Bytes<B = Vec<u8>>(pub B);

impl<B: AsRef<[u8]>> Serialize for Bytes<B> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&STANDARD.encode(&self.0))
        } else {
            serializer.serialize_bytes(self.0.as_ref())
        }
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
        } else {
            deserializer.deserialize_byte_buf(BytesVisitor)
        }
    }
}

struct BytesVisitor;

impl Visitor<'_> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a byte string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
        Ok(Bytes(bytes.into()))
    }

    fn visit_byte_buf<E>(self, bytes: Vec<u8>) -> Result<Bytes, E> {
        Ok(Bytes(bytes))
    }
}
