//! Writes edges as transitions.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use super::content::format_delay;
use super::{Writer, is_token};
use crate::file::call::calls;
use crate::file::keys::TRIGGERS;
use crate::file::value::{Data, Value};
use crate::{Kind, StateId};

impl Writer<'_> {
    pub(super) fn write_transitions(&mut self, source: StateId) {
        for (index, edge) in
            self.tables[source.index()].get("edges").map_or_default(Value::items).iter().enumerate()
        {
            if let Some(key) = ["push", "pop", "revert", "defer", "cooldown"]
                .into_iter()
                .find(|key| edge.get(key).is_some())
            {
                self.refuse(edge.at, format_args!("`{key}`"));
            }
            let targets = edge.get("to").map_or_default(Value::items).iter();
            let targets = Vec::from_iter(targets.filter_map(|target| self.resolve_state(target)));
            let event = self.write_trigger(source, index, edge);
            let guard = edge.get("guard").map_or_default(|guard| self.format_condition(guard));
            let kind = self.compute_type(source, &targets, edge);
            let attributes = [
                ("event", &*event),
                ("cond", &guard),
                ("target", &self.format_ids(&targets)),
                ("type", kind),
            ];
            self.open("transition", &attributes);
            self.write_actions(edge.get("action"));
            self.close();
        }
    }

    fn resolve_state(&self, name: &Value) -> Option<StateId> {
        self.outline.find(self.state_names.resolve(name.as_text()?))
    }

    /// Returns the attribute `event` of the `index`-th edge of `source`. For a timeout, also writes its timer.
    fn write_trigger(&mut self, source: StateId, index: usize, edge: &Value) -> String {
        let trigger = TRIGGERS.iter().find_map(|&key| Some((key, edge.get(key)?)));
        match trigger.expect("a valid edge has a trigger") {
            ("always", _) => String::new(),
            ("on_event", events) => {
                let descriptors = calls(events).flatten().map(|call| {
                    if !matches!(call.parameter.data, Data::Nothing(_)) {
                        self.refuse(call.at, "an event with a parameter");
                    }
                    self.format_descriptor(call.name, call.at)
                });
                Vec::from_iter(descriptors).join(" ")
            }
            ("on_done", awaited) => {
                let state = self.resolve_state(awaited).unwrap_or(source);
                let event = format!("done.state.{}", self.outline.name(state));
                if state == StateId::ROOT
                    || self.outline.kind(state) == Kind::Final
                    || has_extension(&self.done_events, &event)
                {
                    self.refuse(
                        awaited.at,
                        format_args!("this `on_done`, as `{event}` would not identify its state"),
                    );
                }
                event
            }
            // A timeout that its guard refuses stays due, whereas an event is lost.
            ("after", delay) if edge.get("guard").is_none() => {
                let event = format!("_after.{}.{index}", source.index());
                let delay = format_delay(delay.to().unwrap_or(Duration::ZERO));
                self.open("onentry", &[]);
                self.write_empty("send", &[("event", &event), ("id", &event), ("delay", &delay)]);
                self.close();
                self.open("onexit", &[]);
                self.write_empty("cancel", &[("sendid", &event)]);
                self.close();
                if self.events.contains("*") {
                    self.refuse(edge.at, "`after` in a chart with the wildcard `*`");
                }
                event
            }
            (key, value) => {
                self.refuse(
                    value.at,
                    format_args!("`{key}`{}", if key == "after" { " with a guard" } else { "" }),
                );
                String::new()
            }
        }
    }

    /// Every SCXML descriptor is a prefix, and matches done events too.
    fn format_descriptor(&mut self, pattern: &str, at: usize) -> String {
        let descriptor = pattern.strip_suffix(".*").unwrap_or(pattern);
        let matches_done_event = (descriptor == "*" && !self.done_events.is_empty())
            || self.done_events.contains(descriptor)
            || has_extension(&self.done_events, descriptor);
        if matches_done_event {
            self.refuse(
                at,
                format_args!("`{pattern}`, which would also match its own done events"),
            );
        } else if descriptor != "*" && !is_token(descriptor) {
            self.refuse(at, format_args!("the event `{pattern}`, which is not an XML name"));
        } else if descriptor == pattern && has_extension(&self.events, pattern) {
            self.refuse(at, format_args!("the event `{pattern}`, which would also match those that begin with `{pattern}.`"));
        }
        descriptor.to_string()
    }

    /// Returns the attribute `type` that makes a transition exit the same states as `edge`.
    fn compute_type(&mut self, source: StateId, targets: &[StateId], edge: &Value) -> &'static str {
        let outline = self.outline;
        let is_parallel = |state| outline.kind(state) == Kind::Parallel;
        let reenters = edge.get("reenter").is_some_and(|value| value.data == Data::Bool(true));
        // The root never exits, so the state that stands in for it must not either.
        if targets.is_empty()
            || reenters
            || (source == StateId::ROOT && !is_parallel(source) && edge.get("after").is_none())
        {
            return if source == StateId::ROOT && !targets.is_empty() { "internal" } else { "" };
        }
        let is_inside = |&target: &StateId| target != source && outline.contains(source, target);
        // The deepest state that the edge keeps active must be the domain of the SCXML transition.
        let mut ancestors =
            core::iter::successors(outline.parent(source), |&state| outline.parent(state));
        let (kind, domain) = match targets.iter().all(is_inside) {
            true => ("internal", edge.get("after").is_none().then_some(source)),
            false => ("", ancestors.find(|&state| outline.contains(state, targets[0]))),
        };
        // With several targets, each has a domain of its own.
        let has_one_domain = targets.len() == 1 || targets.iter().all(is_inside);
        if !has_one_domain
            || domain.is_none_or(|domain| is_parallel(domain) || domain == targets[0])
        {
            self.refuse(edge.at, "the states that this edge exits; add `reenter = true`");
        }
        kind
    }
}

/// Returns `true` if one of `names` begins with `prefix` and a dot.
fn has_extension(names: &BTreeSet<String>, prefix: &str) -> bool {
    let prefix = format!("{prefix}.");
    names.range(prefix.clone()..).next().is_some_and(|name| name.starts_with(&prefix))
}
