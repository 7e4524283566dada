//! Parses durations such as `"1.5s"`.

use alloc::format;
use alloc::string::String;
use core::time::Duration;

use jiff::{Span, SpanRelativeTo};
use serde::Deserializer;
use serde::de::value::SeqDeserializer;
use serde::de::{Error, Visitor};

use super::parameter::Misfit;
use super::value::{Data, Value};

/// The longest fraction that jiff parses. For seconds, this is nanosecond precision.
const MAX_FRACTION_DIGITS: usize = 9;

/// Returns `true` if `name` and `fields` are those that serde's `Duration` impl requests.
pub(super) fn is_duration_struct(name: &str, fields: &[&str]) -> bool {
    name == "Duration" && fields == ["secs", "nanos"]
}

/// Parses `value` as a duration, and passes its seconds and nanoseconds to `visitor`.
pub(super) fn visit_duration<'a, V: Visitor<'a>>(
    value: &Value,
    visitor: V,
) -> Result<V::Value, Misfit> {
    let duration = match &value.data {
        // jiff treats a comma as a decimal separator, and would read "1,500ms" as 1.5 ms.
        Data::Text(text) if !text.contains(',') => parse_duration(text).ok(),
        _ => None,
    };
    let Some(duration) = duration else {
        let expected = r#"a duration such as "250ms", "1.5s" or "1d 12h""#;
        let found = value.described();
        return Err(Error::custom(format_args!("expected {expected}, found {found}")));
    };
    let fields = [duration.as_secs(), duration.subsec_nanos().into()];
    SeqDeserializer::new(fields.into_iter()).deserialize_any(visitor)
}

fn parse_duration(text: &str) -> Result<Duration, jiff::Error> {
    // Only a `Span` has days, and only a `SignedDuration` the whole range that version 1 files may use.
    let text = normalize_spelling(text);
    let span =
        text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    span.or_else(|_| text.parse::<jiff::SignedDuration>())?.try_into()
}

/// Returns `text` in lowercase, with a digit before its decimal point and a truncated fraction.
fn normalize_spelling(text: &str) -> String {
    let text = text.trim().to_ascii_lowercase();
    let Some((integer, tail)) = text.split_once('.') else { return text };
    let zero = if integer.ends_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    let unit = tail.trim_start_matches(|c: char| c.is_ascii_digit());
    let fraction = &tail[..MAX_FRACTION_DIGITS.min(tail.len() - unit.len())];
    format!("{integer}{zero}.{fraction}{unit}")
}
