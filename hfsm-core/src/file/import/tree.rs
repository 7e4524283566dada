//! Constructors for the values that importers generate. `at` is a position in the imported document.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use crate::file::value::{Data, Value};

impl Value {
    pub(super) fn new_text(at: usize, text: impl Into<String>) -> Self {
        Self { at, data: Data::Text(text.into()) }
    }

    pub(super) fn new_true(at: usize) -> Self {
        Self { at, data: Data::Bool(true) }
    }

    /// A list, or its only item.
    pub(super) fn new_list(at: usize, items: Vec<Self>) -> Self {
        match <[_; 1]>::try_from(items) {
            Ok([only]) => only,
            Err(items) => Self { at, data: Data::List(items) },
        }
    }

    pub(super) fn new_table<'a>(
        at: usize,
        entries: impl IntoIterator<Item = (&'a str, Self)>,
    ) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Self { at, data: Data::Table(entries.collect()) }
    }

    /// The call of the hook `name` with `parameter`.
    pub(super) fn new_call(name: &str, parameter: Self) -> Self {
        Self::new_table(parameter.at, [(name, parameter)])
    }

    /// A delay of `seconds`, or `None` if that is negative or too large.
    ///
    /// Zero becomes one nanosecond: like a JavaScript timeout, it must not elapse until time passes.
    pub(super) fn new_delay(at: usize, seconds: f64) -> Option<Self> {
        let nanos = Duration::try_from_secs_f64(seconds).ok()?.as_nanos().max(1);
        let nanos = i64::try_from(nanos).ok()?;
        let (unit, length) = [("s", 1_000_000_000), ("ms", 1_000_000), ("ns", 1)]
            .into_iter()
            .find(|(_, length)| nanos % length == 0)?;
        Some(Self::new_text(at, format!("{}{unit}", nanos / length)))
    }
}
