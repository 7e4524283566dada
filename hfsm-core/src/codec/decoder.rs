//! A serde deserializer over `cbor4ii`'s primitives that decodes by value, as `serde_json` does, so
//! that an integer can load into a float.
//!
//! The deserializers of the CBOR libraries reject an item whose type is not the requested one before
//! the visitor sees it.

use alloc::borrow::Cow;
use core::convert::Infallible;
use core::marker::PhantomData;

use cbor4ii::core::dec::{self, Decode, Read};
use cbor4ii::core::{major, marker, types};
use serde::de::value::{Error, MapAccessDeserializer};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, MapAccess, SeqAccess,
    Visitor,
};

use super::lossless::{DEEPEST, TOO_DEEP};

/// The first byte of an integer of more than 64 bits.
const POSITIVE_BIGNUM: u8 = major::TAG << 5 | 2;

/// How the fields of a struct are matched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldOrder {
    /// By position if their number is right, which is about twice as fast. It fails if a key is not the
    /// name that is declared at that position.
    Declared,
    /// By name.
    Any,
}

pub(super) struct Decoder<'de> {
    /// The bytes that have not been decoded.
    pub remaining: &'de [u8],
    depth: usize,
    field_order: FieldOrder,
}

#[cold]
fn describe_syntax_error<E>(_: E) -> Error {
    Error::custom("it is not CBOR")
}

impl<'de> Decoder<'de> {
    #[inline]
    pub fn new(bytes: &'de [u8], field_order: FieldOrder) -> Self {
        Self { remaining: bytes, depth: 0, field_order }
    }

    #[inline(always)]
    fn peek_byte(&self) -> Result<u8, Error> {
        self.remaining.first().copied().ok_or(()).map_err(describe_syntax_error)
    }

    /// Consumes the next byte if it is `expected`.
    #[inline(always)]
    fn skip_byte(&mut self, expected: u8) -> bool {
        self.remaining.strip_prefix(&[expected]).map(|rest| self.remaining = rest).is_some()
    }

    /// Consumes the text `expected`. If the next item is anything else, returns `false`, and decoding
    /// cannot continue.
    #[inline(always)]
    fn skip_text(&mut self, expected: &str) -> bool {
        // Only a text of up to 23 bytes has a header of one byte.
        if expected.len() >= 24 {
            return self.read_item::<&str>().is_ok_and(|text| text == expected);
        }
        let Some(([header, text @ ..], rest)) = self.remaining.split_at_checked(1 + expected.len())
        else {
            return false;
        };
        let is_next =
            *header == major::STRING << 5 | expected.len() as u8 && text == expected.as_bytes();
        if is_next {
            self.remaining = rest;
        }
        is_next
    }

    #[inline(always)]
    fn read_item<T: Decode<'de>>(&mut self) -> Result<T, Error> {
        T::decode(self).map_err(describe_syntax_error)
    }

    /// [`deserialize_any`](Deserializer::deserialize_any) with the commonest numbers inline.
    #[inline(always)]
    fn read_number<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Error> {
        let (number, rest) = match *self.remaining {
            [number @ ..24, ref rest @ ..] => (number.into(), rest),
            [24, number, ref rest @ ..] => (number.into(), rest),
            [25, a, b, ref rest @ ..] => (u16::from_be_bytes([a, b]).into(), rest),
            [26, a, b, c, d, ref rest @ ..] => (u32::from_be_bytes([a, b, c, d]).into(), rest),
            [marker::F32, a, b, c, d, ref rest @ ..] => {
                self.remaining = rest;
                return visitor.visit_f32(f32::from_be_bytes([a, b, c, d]));
            }
            _ => return self.deserialize_any(visitor),
        };
        self.remaining = rest;
        visitor.visit_u64(number)
    }

    /// Calls `visit` with the next item, which is an array or a map, and checks that it reads all of it.
    #[inline(always)]
    fn read_container<T>(
        &mut self,
        visit: impl FnOnce(&mut Container<'_, 'de>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let len = match dec::if_major(self.peek_byte()?) {
            major::ARRAY => types::Array::len(self),
            _ => types::Map::len(self),
        };
        if self.depth == DEEPEST {
            return Err(Error::custom(TOO_DEEP));
        }
        self.depth += 1;
        let remaining_count = len.map_err(describe_syntax_error)?;
        let mut container = Container { decoder: self, remaining_count };
        let value = visit(&mut container)?;
        if container.begin_item() {
            return Err(Error::custom("an array or a map has more items than its type reads"));
        }
        self.depth -= 1;
        Ok(value)
    }
}

impl<'de> Read<'de> for Decoder<'de> {
    type Error = Infallible;

    #[inline(always)]
    fn fill<'a>(&'a mut self, _: usize) -> Result<dec::Reference<'de, 'a>, Infallible> {
        Ok(dec::Reference::Long(self.remaining))
    }

    #[inline(always)]
    fn advance(&mut self, byte_count: usize) {
        self.remaining = &self.remaining[byte_count..];
    }
}

macro_rules! forward_to_read_number {
    ($($method:ident)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.read_number(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Decoder<'de> {
    type Error = Error;

    #[inline(never)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let first_byte = self.peek_byte()?;
        match (dec::if_major(first_byte), first_byte) {
            (major::UNSIGNED, _) => visitor.visit_u64(self.read_item()?),
            (_, POSITIVE_BIGNUM) => visitor.visit_u128(self.read_item()?),
            (major::NEGATIVE | major::TAG, _) => {
                let number: i128 = self.read_item()?;
                match i64::try_from(number) {
                    Ok(number) => visitor.visit_i64(number),
                    Err(_) => visitor.visit_i128(number),
                }
            }
            (major::BYTES, _) => {
                visitor.visit_bytes(&self.read_item::<types::Bytes<Cow<[u8]>>>()?.0)
            }
            (major::STRING, _) => visitor.visit_str(&self.read_item::<Cow<str>>()?),
            (major::ARRAY, _) => self.read_container(|array| visitor.visit_seq(array)),
            (major::MAP, _) => self.read_container(|map| visitor.visit_map(map)),
            (_, marker::F16) => visitor.visit_f32(self.read_item::<half::f16>()?.into()),
            (_, marker::F32) => visitor.visit_f32(self.read_item()?),
            (_, marker::F64) => visitor.visit_f64(self.read_item()?),
            _ if self.skip_byte(marker::NULL) => visitor.visit_unit(),
            _ => visitor.visit_bool(self.read_item()?),
        }
    }

    forward_to_read_number! {
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i8 deserialize_i16
        deserialize_i32 deserialize_i64 deserialize_f32
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.skip_byte(marker::NULL) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.field_order == FieldOrder::Any || dec::if_major(self.peek_byte()?) != major::MAP {
            return self.deserialize_any(visitor);
        }
        self.read_container(|map| {
            if map.remaining_count == Some(fields.len()) {
                visitor.visit_seq(OrderedFields { map, names: fields.iter() })
            } else {
                visitor.visit_map(map)
            }
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match dec::if_major(self.peek_byte()?) {
            major::STRING => visitor.visit_enum(self.read_item::<Cow<str>>()?.into_deserializer()),
            major::MAP => {
                self.read_container(|map| visitor.visit_enum(MapAccessDeserializer::new(map)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        identifier ignored_any
    }
}

/// An array or a map whose header has been read.
struct Container<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    /// `None` if a break byte ends it.
    remaining_count: Option<usize>,
}

impl Container<'_, '_> {
    /// Returns `false` at the end of the container, and from then on.
    #[inline(always)]
    fn begin_item(&mut self) -> bool {
        match self.remaining_count {
            Some(0) => return false,
            Some(count) => self.remaining_count = Some(count - 1),
            None if self.decoder.skip_byte(marker::BREAK) => {
                self.remaining_count = Some(0);
                return false;
            }
            None => {}
        }
        true
    }
}

impl<'de> SeqAccess<'de> for Container<'_, 'de> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.begin_item() { seed.deserialize(&mut *self.decoder).map(Some) } else { Ok(None) }
    }

    fn size_hint(&self) -> Option<usize> {
        self.remaining_count
    }
}

impl<'de> MapAccess<'de> for Container<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(&mut *self.decoder)
    }

    fn size_hint(&self) -> Option<usize> {
        self.remaining_count
    }
}

/// The values of `map` as a sequence, as long as its keys are `names`.
struct OrderedFields<'m, 'a, 'de> {
    map: &'m mut Container<'a, 'de>,
    names: core::slice::Iter<'static, &'static str>,
}

impl<'de> SeqAccess<'de> for OrderedFields<'_, '_, 'de> {
    type Error = Error;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        match self.names.next() {
            Some(name) if self.map.decoder.skip_text(name) => self.map.next_element_seed(seed),
            Some(name) => Err(Error::missing_field(name)),
            None => Ok(None),
        }
    }

    #[inline(always)]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Error> {
        self.next_element_seed(PhantomData)
    }
}
