//! Finds the values that CBOR would give back changed, or not at all.
//!
//! It writes `Some(x)` as `x`, and both `None` and `()` as null. So a `Some` around anything that is
//! written as null would be loaded as `None`. And it writes to any depth, until the stack overflows,
//! but reads only to [`DEEPEST`].

use core::cell::Cell;

use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize, Serializer};

pub const DEEPEST: usize = 256;
pub const TOO_DEEP: &str = "it is nested too deeply";

/// What [`check`] found in a value that it accepts.
pub struct Contents {
    /// The value contains `()` or a unit struct.
    pub has_unit: bool,
}

/// Fails if `value` holds such a `Some`, or is nested too deeply.
pub fn check<T: Serialize>(value: &T) -> Checked<Contents> {
    let has_unit = Cell::new(false);
    value.serialize(Probe { inside_some: false, depth: 0, has_unit: &has_unit })?;
    Ok(Contents { has_unit: has_unit.get() })
}

type Checked<T = ()> = Result<T, Error>;

/// A serializer that writes nothing.
struct Probe<'a> {
    inside_some: bool,
    depth: usize,
    has_unit: &'a Cell<bool>,
}

impl Probe<'_> {
    fn check_part<T: Serialize + ?Sized>(&self, part: &T) -> Checked {
        if self.depth == DEEPEST {
            return Err(Error::custom(TOO_DEEP));
        }
        part.serialize(Self { inside_some: false, depth: self.depth + 1, ..*self })
    }
}

macro_rules! accept {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Checked {
            Ok(())
        }
    )*};
}

macro_rules! open {
    ($($method:ident($($argument:ty),*) -> $parts:ident)*) => {$(
        type $parts = Self;

        fn $method(self, $(_: $argument),*) -> Checked<Self> {
            Ok(self)
        }
    )*};
}

impl Serializer for Probe<'_> {
    type Ok = ();
    type Error = Error;

    accept! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_f32(f32) serialize_f64(f64) serialize_unit_variant(&str, u32, &str)
    }

    open! {
        serialize_seq(Option<usize>) -> SerializeSeq
        serialize_map(Option<usize>) -> SerializeMap
        serialize_tuple(usize) -> SerializeTuple
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant
        serialize_struct(&str, usize) -> SerializeStruct
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Checked {
        value.serialize(Self { inside_some: true, ..self })
    }

    fn serialize_none(self) -> Checked {
        if self.inside_some {
            return Err(Error::custom(
                "it holds a `Some` of `None`, `()` or a unit struct, which would load as `None`; \
                 use a `bool` or an enum there",
            ));
        }
        Ok(())
    }

    fn serialize_unit(self) -> Checked {
        self.has_unit.set(true);
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Checked {
        self.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Checked {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, _: &str, value: &T) -> Checked
    where
        T: Serialize + ?Sized,
    {
        self.check_part(value)
    }

    /// As CBOR answers, so that types take the same form here as there.
    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! check_parts {
    ($($parts:ident: $($method:ident($($name:ty)?)),+;)*) => {$(
        impl ser::$parts for Probe<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? part: &T) -> Checked {
                self.check_part(part)
            })+

            fn end(self) -> Checked {
                Ok(())
            }
        }
    )*};
}

check_parts! {
    SerializeSeq: serialize_element();
    SerializeMap: serialize_key(), serialize_value();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(&str);
    SerializeStructVariant: serialize_field(&str);
}
