//! A state's data as bytes.
//!
//! They are CBOR, which describes itself: data can be skipped without knowing its type, and a type
//! that has changed gives an error instead of other values.

mod decoder;
mod lossless;
pub(crate) mod portable;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::Any;
use core::convert::Infallible;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::decoder::{Decoder, FieldOrder};

/// A value as bytes, or why not.
#[doc(hidden)]
pub type Encoded = Result<Vec<u8>, String>;

/// A value from bytes, or why not.
#[doc(hidden)]
pub type Decoded<T = ()> = Result<T, String>;

/// [`append_encoded`] into a new buffer.
#[doc(hidden)]
pub fn encode<T: Serialize + DeserializeOwned>(value: &T) -> Encoded {
    let mut bytes = Vec::with_capacity(128);
    append_encoded(value, &mut bytes).map(|()| bytes)
}

/// Appends `value` to `buffer` and decodes it again, so that a value that would not load fails while
/// the original still exists.
pub(crate) fn append_encoded<T: Serialize + DeserializeOwned>(
    value: &T,
    buffer: &mut Vec<u8>,
) -> Result<(), String> {
    let start = buffer.len();
    // `cbor4ii` is the faster encoder, but writes a unit as an empty array. An untagged enum or a
    // `serde_json::Value` would load that as a list.
    if lossless::check(value).map_err(|error| error.to_string())?.has_unit {
        ciborium::into_writer(value, &mut *buffer).map_err(|error| error.to_string())?;
    } else {
        let mut serializer = cbor4ii::serde::Serializer::new(Appender(buffer));
        value.serialize(&mut serializer).map_err(|error| error.to_string())?;
    }
    decode::<T>(&buffer[start..])
        .map(drop)
        .map_err(|reason| alloc::format!("it could not be loaded again: {reason}"))
}

/// The output of an encoder.
pub(crate) struct Appender<'a>(pub &'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appender<'_> {
    type Output = ();
    type PushError = Infallible;
    type FinalizeError = Infallible;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> Result<(), Infallible> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        // Most integers and lengths take one byte, for which a call of `memcpy` is slow.
        match bytes {
            [byte] => self.0.push(*byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl cbor4ii::core::enc::Write for Appender<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    decode_with(bytes, FieldOrder::Declared).or_else(|_| decode_with(bytes, FieldOrder::Any))
}

fn decode_with<T: DeserializeOwned>(bytes: &[u8], field_order: FieldOrder) -> Decoded<T> {
    let mut decoder = Decoder::new(bytes, field_order);
    let value = T::deserialize(&mut decoder).map_err(|error| error.to_string())?;
    match decoder.remaining.len() {
        0 => Ok(value),
        byte_count => Err(alloc::format!("it has {byte_count} trailing bytes")),
    }
}

/// [`encode`] and its inverse for a type that a built chart has erased.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    pub encode: fn(&dyn Any) -> Encoded,
    pub decode: fn(&mut dyn Any, &[u8]) -> Decoded,
}

/// How a chart's deferred and delayed events are saved.
#[doc(hidden)]
pub struct EventCodec<E> {
    pub(crate) encode: fn(&E) -> Encoded,
    pub(crate) decode: fn(&[u8]) -> Decoded<E>,
}

impl<E: Serialize + DeserializeOwned> EventCodec<E> {
    pub const NEW: Self = Self { encode, decode };
}

impl<E> Clone for EventCodec<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for EventCodec<E> {}
