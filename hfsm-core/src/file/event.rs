//! Events that a file identifies by name: wildcards, and the patterns of `on_event`.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::call::{Call, calls};
use super::reader::Reader;
use super::registry::{EventNames, HookKind, Pattern};
use super::value::{Data, Value};
use crate::{Context, Lifecycle};

/// Returns `true` if `pattern` is `*` or ends in `.*`.
pub(super) fn is_wildcard(pattern: &str) -> bool {
    pattern == "*" || pattern.ends_with(".*")
}

/// Returns `true` if `pattern` is `name`, or `*`, or whole dot-separated tokens of `name` followed by `.*`.
/// If `name` is a wildcard too, this tests whether `pattern` matches every event that `name` does.
pub(super) fn matches_name(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix(".*") {
        Some(prefix) => {
            name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        }
        None => pattern == "*" || pattern == name,
    }
}

impl<'a, L: Lifecycle, C: Context> Reader<'a, L, C> {
    /// A test for any of the events in `value`, which must name at least one.
    pub fn read_any_event(
        &mut self,
        value: &Value,
    ) -> impl Fn(&C::Event) -> bool + Send + Sync + use<L, C> {
        self.require_a_call(value, "event");
        let patterns = self.read_event_patterns(value);
        move |event| patterns.iter().any(|fits| fits(event))
    }

    pub fn read_event_patterns(&mut self, value: &Value) -> Vec<Pattern<C>> {
        calls(value)
            .filter_map(|call| self.well_formed(call).and_then(|call| self.read_pattern(call)))
            .collect()
    }

    /// A registered event takes precedence over a named one.
    fn read_pattern(&mut self, call: Call<'_>) -> Option<Pattern<C>> {
        let is_named = self.registry.is_some_and(|registry| {
            !registry.events.hooks.contains_key(call.name)
                && (registry.event_names.is_some() || is_wildcard(call.name))
        });
        if !is_named || !matches!(call.parameter.data, Data::Nothing(_)) {
            return self.bind(call, HookKind::Event, |registry| &registry.events);
        }
        let get_name = match is_wildcard(call.name) {
            true => self.get_event_names(call.name, call.at)?.get_name,
            false => self.check_event(call.name, call.at)?.get_name,
        };
        let pattern = String::from(call.name);
        Some(Box::new(move |event| matches_name(&pattern, get_name(event))))
    }

    /// Reports `name` unless the event type parses it. Returns `None` then, and without a registry.
    pub fn check_event(&mut self, name: &str, at: usize) -> Option<&'a EventNames<C::Event>> {
        let names = self.get_event_names(name, at)?;
        if (names.parse)(name).is_none() {
            let event_type = core::any::type_name::<C::Event>();
            self.report
                .add(at, format_args!("`{name}` is not the name of an event of `{event_type}`"));
            return None;
        }
        Some(names)
    }

    fn get_event_names(&mut self, name: &str, at: usize) -> Option<&'a EventNames<C::Event>> {
        let Some(registry) = self.registry else {
            self.required_hooks.insert((HookKind::Event, name.into()));
            return None;
        };
        if registry.event_names.is_none() {
            let help = "call `Registry::named_events`";
            self.report.add(at, format_args!("`{name}` identifies events by name; {help}"));
        }
        registry.event_names.as_ref()
    }
}
