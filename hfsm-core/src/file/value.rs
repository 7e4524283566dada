//! A file's content as a tree that keeps order and positions, whatever its format.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Value {
    /// Where the value is written or, in a table, its key. Only a `Locator` gives it a meaning.
    pub at: usize,
    pub data: Data,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Data {
    /// JSON's `null`, RON's `()` and `None`, and the parameter of a hook that was given none.
    Nothing(Null),
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    /// As written, so from JSON or RON perhaps with a key twice.
    Table(Vec<(String, Value)>),
}

/// How an absent value is written.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Null {
    /// As `null` or `()`, or not at all.
    Unit,
    /// As RON's `None`, which looks the same as an unquoted name.
    Keyword,
}

pub(super) const NONE_KEYWORD: &str = "None";

/// Below this magnitude, an `f64` represents every integer exactly.
const EXACT_INTEGER_LIMIT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

impl Data {
    /// Parses a float literal. Only a literal without digits, such as `inf`, can be infinite.
    pub fn parse_float(literal: &str) -> Result<Self, &'static str> {
        match literal.parse::<f64>() {
            Ok(number)
                if number.is_infinite() && literal.contains(|c: char| c.is_ascii_digit()) =>
            {
                Err("this number is out of range for f64; its magnitude can be at most 1.79e308")
            }
            Ok(number) => Ok(Self::Float(number)),
            Err(_) => Err("this is not a number; write one such as 1.5"),
        }
    }

    /// Returns the value of an integer, or of a float that is exactly an integer, such as `3.0`.
    pub fn to_integer(&self) -> Option<i128> {
        match *self {
            Self::Unsigned(number) => Some(number.into()),
            Self::Signed(number) => Some(number.into()),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < EXACT_INTEGER_LIMIT => {
                Some(number as i128)
            }
            _ => None,
        }
    }
}

/// Stands for a value that the file leaves out.
pub(super) static NOTHING: Value = Value { at: 0, data: Data::Nothing(Null::Unit) };

impl Value {
    /// The entries of a table. Any other value has none.
    pub fn entries(&self) -> &[(String, Value)] {
        match &self.data {
            Data::Table(entries) => entries,
            _ => &[],
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list, or else the value itself: a list of one needs no brackets.
    pub fn items(&self) -> &[Value] {
        match &self.data {
            Data::List(items) => items,
            _ => core::slice::from_ref(self),
        }
    }

    /// The value under `key`. A `null` counts as left out.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Data::Table(entries) = &self.data else { return None };
        let (_, value) = entries.iter().find(|(known, _)| known == key)?;
        Some(value).filter(|value| !matches!(value.data, Data::Nothing(_)))
    }

    /// Converts a map key of any type to text.
    fn into_key(self) -> String {
        match self.data {
            Data::Text(text) => text,
            Data::Nothing(Null::Keyword) => NONE_KEYWORD.into(),
            _ => self.to_string(),
        }
    }

    /// Gives the values positions in reading order, for formats that tell none.
    pub fn number(&mut self, next: &mut usize) {
        self.at = *next;
        *next += 1;
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.number(next)),
            Data::Table(entries) => entries.iter_mut().for_each(|(_, value)| value.number(next)),
            _ => {}
        }
    }

    /// The keys and indices that lead to the value that was [numbered](Self::number) `at`.
    pub fn path_to(&self, at: usize) -> impl Display {
        fmt::from_fn(move |f| {
            let (mut value, mut dot) = (self, "");
            while value.at < at {
                value = match &value.data {
                    Data::List(items) => {
                        let index = items.partition_point(|item| item.at <= at) - 1;
                        write!(f, "[{index}]")?;
                        &items[index]
                    }
                    Data::Table(entries) => {
                        let index = entries.partition_point(|(_, value)| value.at <= at) - 1;
                        write!(f, "{dot}{}", entries[index].0)?;
                        &entries[index].1
                    }
                    _ => unreachable!("a position lies in the subtree that was picked for it"),
                };
                dot = ".";
            }
            Ok(())
        })
    }

    /// What to call this value after "found".
    pub fn described(&self) -> impl Display {
        fmt::from_fn(move |f| match &self.data {
            Data::Nothing(Null::Unit) => f.write_str("nothing"),
            Data::Nothing(Null::Keyword) => write!(f, "the keyword `{NONE_KEYWORD}`"),
            Data::Text(text) => write!(f, "the text \"{text}\""),
            Data::List(items) if items.is_empty() => f.write_str("an empty list"),
            Data::List(_) => f.write_str("a list"),
            Data::Table(_) => f.write_str("a table"),
            _ => write!(f, "`{self}`"),
        })
    }
}

/// A short form for labels.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        let inner = |value: &Value, f: &mut fmt::Formatter<'_>| match value.data {
            Data::List(_) | Data::Table(_) => write!(f, "({value})"),
            _ => value.fmt(f),
        };
        match &self.data {
            Data::Nothing(_) => Ok(()),
            Data::Bool(value) => value.fmt(f),
            Data::Unsigned(number) => number.fmt(f),
            Data::Signed(number) => number.fmt(f),
            Data::Float(number) => write!(f, "{number:?}"),
            Data::Text(text) => f.write_str(text),
            Data::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                f.write_str(comma(index)).and_then(|()| inner(item, f))
            }),
            Data::Table(entries) => entries.iter().enumerate().try_for_each(|(index, entry)| {
                write!(f, "{}{} = ", comma(index), entry.0).and_then(|()| inner(&entry.1, f))
            }),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.data {
            Data::Nothing(Null::Unit) => serializer.serialize_unit(),
            Data::Nothing(Null::Keyword) => serializer.serialize_none(),
            Data::Bool(value) => value.serialize(serializer),
            Data::Unsigned(number) => number.serialize(serializer),
            Data::Signed(number) => number.serialize(serializer),
            Data::Float(number) => number.serialize(serializer),
            Data::Text(text) => text.serialize(serializer),
            Data::List(items) => items.serialize(serializer),
            Data::Table(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { at: 0, data: deserializer.deserialize_any(Anything)? })
    }
}

/// With its feature `arbitrary_precision`, which any crate in a program can enable, serde_json passes
/// each number that is not a 64-bit integer as a map from this key to the literal.
const JSON_NUMBER_KEY: &str = "$serde_json::private::Number";

struct Anything;

impl<'de> Visitor<'de> for Anything {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a boolean, a 64-bit number, a list or a table")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Nothing(Null::Unit))
    }

    fn visit_none<E>(self) -> Result<Data, E> {
        Ok(Data::Nothing(Null::Keyword))
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Data, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Data, E> {
        Ok(Data::Bool(value))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Data, E> {
        Ok(Data::Unsigned(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Data, E> {
        Ok(number.try_into().map_or(Data::Signed(number), Data::Unsigned))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Data, E> {
        Ok(Data::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Data, A::Error> {
        let items = core::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Data, A::Error> {
        let entries = core::iter::from_fn(|| entries.next_entry::<Value, Value>().transpose())
            .map(|entry| entry.map(|(key, value)| (key.into_key(), value)))
            .collect::<Result<Vec<_>, _>>()?;
        match &entries[..] {
            [(key, Value { data: Data::Text(literal), .. })] if key == JSON_NUMBER_KEY => {
                Data::parse_float(literal)
                    .map_err(|message| de::Error::custom(format_args!("`{literal}`: {message}")))
            }
            _ => Ok(Data::Table(entries)),
        }
    }
}
