//! From a value in the file to the type that a hook takes.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeSeed, EnumAccess, Expected, IntoDeserializer, Unexpected, VariantAccess,
    Visitor,
};
use serde::{Deserialize, Deserializer};

use super::duration::{is_duration_struct, visit_duration};
use super::names::resolve_name;
use super::report::{advice, quoted};
use super::value::{Data, NONE_KEYWORD, NOTHING, Null, Value};

/// Why a value is not of the type asked for.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Misfit {
    /// The innermost value that the error came through.
    pub at: Option<usize>,
    message: String,
}

impl de::Error for Misfit {
    fn custom<T: Display>(message: T) -> Self {
        Self { at: None, message: message.to_string() }
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        // Designers read these messages, and need not know Rust's types.
        let wanted = match wanted.to_string() {
            name if matches!(&*name, "f32" | "f64") => "a number".into(),
            name if is_integer(&name, 'i') => format!("a whole number ({name})"),
            name if is_integer(&name, 'u') => format!("a whole number from 0 up ({name})"),
            other => other,
        };
        match found {
            Unexpected::Unit => Self::custom(format_args!("a value is missing; give it {wanted}")),
            _ => Self::custom(format_args!("expected {wanted}, found {found}")),
        }
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format_args!(
            "`{name}` is not a choice{}",
            advice(name, known.iter().copied())
        ))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format_args!("unknown key `{name}`{}", advice(name, known.iter().copied())))
    }

    fn missing_field(name: &'static str) -> Self {
        Self::custom(format_args!("the key `{name}` is missing; add it"))
    }
}

fn is_integer(type_name: &str, sign: char) -> bool {
    type_name.strip_prefix(sign).is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok())
}

impl Value {
    pub fn to<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Misfit> {
        self.attach_location(T::deserialize(self))
    }

    fn attach_location<T>(&self, result: Result<T, Misfit>) -> Result<T, Misfit> {
        let at = (!core::ptr::eq(self, &NOTHING)).then_some(self.at);
        result.map_err(|misfit| Misfit { at: misfit.at.or(at), ..misfit })
    }

    fn misfit<T>(&self, message: impl Display) -> Result<T, Misfit> {
        self.attach_location(Err(de::Error::custom(message)))
    }

    fn deserialize_integer<'a, V: Visitor<'a>>(&'a self, visitor: V) -> Result<V::Value, Misfit> {
        match self.data.to_integer() {
            Some(integer) => self.attach_location(visit_integer(integer, visitor)),
            None => self.deserialize_any(visitor),
        }
    }
}

/// Returns the field or variant in `declared` that `name` refers to, or else `name`.
fn resolve_identifier<'a>(name: &'a str, declared: &'static [&'static str]) -> &'a str {
    resolve_name(name, declared.iter().copied())
}

fn entries_of<'a>(
    entries: &'a [(String, Value)],
    fields: &'static [&'static str],
) -> MapDeserializer<'a, impl Iterator<Item = (MapKey<'a>, &'a Value)>, Misfit> {
    MapDeserializer::new(
        entries.iter().map(move |(key, value)| {
            (MapKey { text: resolve_identifier(key, fields), value }, value)
        }),
    )
}

/// Passes `integer` to `visitor` as a 64-bit type if it fits, since every integer visitor has those.
fn visit_integer<'a, V: Visitor<'a>>(integer: i128, visitor: V) -> Result<V::Value, Misfit> {
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(integer),
    }
}

/// Implements each integer method of `Deserializer` by calling `self.deserialize_integer`.
macro_rules! forward_integer_methods {
    () => {
        forward_integer_methods! {
            deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        }
    };
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
            self.deserialize_integer(visitor)
        }
    )+};
}

impl<'a> Deserializer<'a> for &'a Value {
    type Error = Misfit;

    forward_integer_methods!();

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.data {
            Data::Float(number) if number.is_finite() && (number as f32).is_infinite() => self
                .misfit(format_args!(
                    "`{self}` is out of range for f32; its magnitude can be at most 3.4e38"
                )),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.attach_location(match &self.data {
            Data::Nothing(_) => visitor.visit_unit(),
            Data::Bool(value) => visitor.visit_bool(*value),
            Data::Unsigned(number) => visitor.visit_u64(*number),
            Data::Signed(number) => visitor.visit_i64(*number),
            Data::Float(number) => visitor.visit_f64(*number),
            Data::Text(text) => visitor.visit_borrowed_str(text),
            Data::List(items) => SeqDeserializer::new(items.iter()).deserialize_any(visitor),
            Data::Table(entries) => entries_of(entries, &[]).deserialize_any(visitor),
        })
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.data {
            Data::Nothing(_) => visitor.visit_unit(),
            _ => self.misfit("it takes no parameter; write only its name in quotes, or give the hook a parameter type, such as `IgnoredAny`"),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.data {
            Data::Nothing(_) => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        if is_duration_struct(name, fields) {
            return self.attach_location(visit_duration(self, visitor));
        }
        let entries = match &self.data {
            Data::Table(entries) => entries,
            // So that a struct whose fields all have defaults needs no table.
            Data::Nothing(_) => return entries_of(&[], fields).deserialize_any(visitor),
            _ => return self.deserialize_any(visitor),
        };
        // Serde skips unknown keys by default, which would hide a misspelt optional one.
        match entries.iter().find(|(key, _)| !fields.contains(&resolve_identifier(key, fields))) {
            Some((key, value)) => value.attach_location(Err(de::Error::unknown_field(key, fields))),
            None => self.attach_location(entries_of(entries, fields).deserialize_any(visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        self.attach_location(match &self.data {
            Data::Text(name) => {
                visitor.visit_enum(Variant(resolve_identifier(name, variants), &NOTHING))
            }
            Data::Nothing(Null::Keyword) if variants.contains(&NONE_KEYWORD) => {
                visitor.visit_enum(Variant(NONE_KEYWORD, &NOTHING))
            }
            Data::Table(entries) if let [(name, content)] = &entries[..] => {
                visitor.visit_enum(Variant(resolve_identifier(name, variants), content))
            }
            _ => {
                let (choices, found) = (quoted(variants.iter().copied()), self.described());
                self.misfit(format_args!("expected one of {choices}, found {found}"))
            }
        })
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool f64 char str string bytes byte_buf unit_struct seq tuple tuple_struct map identifier
        ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Misfit> for &'a Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// The key of a table entry. It is stored as text, and parsed as the type that the visitor requests.
#[derive(Clone, Copy)]
struct MapKey<'a> {
    text: &'a str,
    /// The entry's value, which holds the position of the key.
    value: &'a Value,
}

impl<'a> MapKey<'a> {
    fn deserialize_integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.text.parse::<i128>() {
            // With `1` and `01` in one table, one entry would silently replace the other.
            Ok(integer) if integer.to_string() != self.text => {
                self.value.misfit(format_args!("write the key `{}` as `{integer}`", self.text))
            }
            Ok(integer) => self.value.attach_location(visit_integer(integer, visitor)),
            Err(_) => self.deserialize_any(visitor),
        }
    }
}

impl<'a> Deserializer<'a> for MapKey<'a> {
    type Error = Misfit;

    forward_integer_methods!();

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.value.attach_location(visitor.visit_borrowed_str(self.text))
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.text.parse() {
            Ok(boolean) => visitor.visit_bool(boolean),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        if !is_duration_struct(name, fields) {
            return self.deserialize_any(visitor);
        }
        let key = Value { at: self.value.at, data: Data::Text(self.text.into()) };
        key.attach_location(visit_duration(&key, visitor))
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        let variant = Variant(resolve_identifier(self.text, variants), &NOTHING);
        self.value.attach_location(visitor.visit_enum(variant))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map
        identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Misfit> for MapKey<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// An enum's variant and its content. Serde's own would not check the keys of a struct variant.
struct Variant<'a>(&'a str, &'a Value);

impl<'a> EnumAccess<'a> for Variant<'a> {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), Misfit> {
        seed.deserialize(self.0.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'a> VariantAccess<'a> for Variant<'a> {
    type Error = Misfit;

    fn unit_variant(self) -> Result<(), Misfit> {
        self.1.to()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(self.1)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.1.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        self.1.deserialize_struct("", fields, visitor)
    }
}
