//! Reads edges and defaults.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::time::Duration;

use super::call::describe;
use super::keys::{EDGE, EFFECTS, START, TRIGGERS};
use super::reader::Reader;
use super::registry::HookKind;
use super::report::quoted;
use super::value::{Data, Value};
use crate::{Context, EdgeOptions, Lifecycle, State, To};

/// Takes the place of a faulty delay. Zero would be a second mistake in an `every`.
const SOME_TIME: Duration = Duration::MAX;

/// Each of these declares exactly one edge whatever is wrong, so that the builder checks its targets,
/// and its position among the state's edges leads back to its line.
impl<L: Lifecycle, C: Context> Reader<'_, L, C> {
    pub fn start(&mut self, state: &mut State<L, C>, start: &Value) {
        if !matches!(start.data, Data::Table(_)) {
            state.start(To::from_iter(self.resolve_states(start)));
            return;
        }
        self.report.check_keys(start, &START);
        self.check_none_keywords(start);
        let targets = start.get("to").map_or(vec![], |to| self.resolve_states(to));
        self.action_and_label(state.start(To::from_iter(targets)), start);
    }

    pub fn edge(&mut self, state: &mut State<L, C>, edge: &Value) {
        let before = self.report.count();
        self.report.check_keys(edge, &EDGE);
        self.check_none_keywords(edge);
        // After a misspelt key, saying that the key is missing would only repeat the mistake.
        let keys_are_known = self.report.count() == before;

        let (trigger, effect) = (self.one_of(edge, TRIGGERS), self.one_of(edge, EFFECTS));
        match (trigger, effect) {
            (None, _) if keys_are_known => {
                self.lacks(edge, "nothing makes this edge fire", TRIGGERS)
            }
            (Some(("every", _)), Some((key, value))) => self.report.add(
                value.at,
                format_args!(
                    "an `every` edge only runs its `action`; remove `{key}`, or use `after`"
                ),
            ),
            (Some((trigger, _)), Some(("defer", value))) if trigger != "on_event" => {
                self.report.add(
                    value.at,
                    format_args!("only an event can be deferred; write `on_event` for `{trigger}`"),
                );
            }
            (_, Some(("defer", value))) if edge.get("action").is_some() => {
                self.report.add(
                    value.at,
                    "an edge that defers its event cannot have an `action`; remove one",
                );
            }
            (Some(("every", _)), None) if keys_are_known && edge.get("action").is_none() => {
                self.report.add(edge.at, "an `every` edge needs an `action`; add one");
            }
            (_, None) if keys_are_known && edge.get("action").is_none() => {
                self.lacks(edge, "this edge has no target and no `action`", EFFECTS);
            }
            _ => {}
        }

        let to = effect.map_or(To::STAY, |(key, value)| self.effect(key, value));
        let mut options = match trigger {
            Some((key, value)) => self.trigger(state, edge, (key, value), to),
            None => state.when(|_, _| false, to),
        };
        if let Some(guard) = edge.get("guard") {
            options = options.guard(self.condition(guard));
        }
        if let Some(duration) = self.report.field(edge, "held_for") {
            options = options.held_for(duration);
        }
        if let Some(duration) = self.report.field(edge, "cooldown") {
            options = options.cooldown(duration);
        }
        if self.report.field(edge, "force") == Some(true) {
            options = options.force();
        }
        if self.report.field(edge, "reenter") == Some(true) {
            options = options.reenter();
        }
        self.action_and_label(options.label(default_label(trigger, edge.get("guard"))), edge);
    }

    fn trigger<'s>(
        &mut self,
        state: &'s mut State<L, C>,
        edge: &Value,
        (key, value): (&str, &Value),
        to: To,
    ) -> EdgeOptions<'s, L, C> {
        match (key, &value.data) {
            ("when", _) => state.when(self.condition(value), to),
            ("after", _) => state.after(self.report.field(edge, key).unwrap_or(SOME_TIME), to),
            ("after_ticks", _) => state.after_ticks(self.report.field(edge, key).unwrap_or(1), to),
            ("after_with", _) => {
                match self.hook(value, HookKind::Delay, |registry| &registry.delays) {
                    Some(delay) => state.after_with(delay, to),
                    None => state.after_with(|_, _| SOME_TIME, to),
                }
            }
            ("every", _) => {
                state.every(self.report.field(edge, key).unwrap_or(SOME_TIME), |_, _| {})
            }
            ("on_event", _) => {
                let pattern = self.read_any_event(value);
                match edge.get("defer").map(|defer| &defer.data) {
                    None => state.on_match(pattern, to),
                    Some(Data::Bool(true)) => state.defer(pattern, None),
                    Some(_) => state.defer(pattern, self.report.field(edge, "defer")),
                }
            }
            ("on_done", Data::Text(awaited)) => {
                state.on_done_of(self.state_names.resolve(awaited), to)
            }
            ("on_done", Data::Bool(true)) => state.on_done(to),
            ("always", Data::Bool(true)) => state.always(to),
            _ => {
                let other =
                    if key == "on_done" { "the name of a state" } else { "a `guard` beside it" };
                self.report.expected(format_args!("`{key} = true`, or {other}"), value);
                state.when(|_, _| false, to)
            }
        }
    }

    fn effect(&mut self, key: &str, value: &Value) -> To {
        match (key, &value.data) {
            ("to", _) => To::from_iter(self.resolve_states(value)),
            ("push", _) => self.resolve_state(value).map_or(To::STAY, To::push),
            ("pop", Data::Bool(true)) => To::POP,
            ("revert", Data::Bool(true)) => To::REVERT,
            ("stay", Data::Bool(true)) | ("defer", _) => To::STAY,
            _ => {
                self.report.expected(format_args!("`{key} = true`"), value);
                To::STAY
            }
        }
    }

    fn action_and_label(&mut self, mut options: EdgeOptions<'_, L, C>, edge: &Value) {
        if let Some(actions) = edge.get("action") {
            for action in self.read_actions(actions) {
                options = options.action(action);
            }
        }
        if let Some(label) = self.report.field::<String>(edge, "label") {
            options.label(label);
        }
    }

    /// The one of `keys` that `edge` has. More than one is a mistake.
    fn one_of<'v>(
        &mut self,
        edge: &'v Value,
        keys: &[&'static str],
    ) -> Option<(&'static str, &'v Value)> {
        let found: Vec<_> = keys.iter().filter_map(|&key| Some((key, edge.get(key)?))).collect();
        if let [(first, _), (second, value), ..] = found[..] {
            let cure = match (first, second) {
                ("when", "after") => {
                    "write `held_for` for how long the condition must hold, or `guard` for `when`"
                }
                ("when", _) => "write `guard` for `when`",
                _ => "keep one",
            };
            let message = format_args!("an edge cannot have both `{first}` and `{second}`; {cure}");
            self.report.add(value.at, message);
        }
        found.first().copied()
    }

    pub fn lacks(&mut self, edge: &Value, what: &str, keys: &[&str]) {
        self.report
            .add(edge.at, format_args!("{what}; add one of {}", quoted(keys.iter().copied())));
    }
}

/// The names of the edge's condition, events or delay, and of its guard.
fn default_label(trigger: Option<(&str, &Value)>, guard: Option<&Value>) -> String {
    let cause = match trigger {
        Some(("when" | "after_with", calls)) => Some(describe(calls, "and")),
        Some(("on_event", calls)) => Some(describe(calls, "or")),
        _ => None,
    };
    match (cause, guard.map(|guard| describe(guard, "and"))) {
        (Some(cause), Some(guard)) => format!("{cause} [{guard}]"),
        (Some(only), None) | (None, Some(only)) => only.to_string(),
        (None, None) => String::new(),
    }
}
