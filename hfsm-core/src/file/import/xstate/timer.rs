//! Lowers `after`. In XState it sends an event on entry and cancels it on exit.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::mem::take;

use super::Importer;
use crate::file::builtin::{CANCEL, SEND};
use crate::file::import::model::{Transition, Trigger};
use crate::file::value::Value;

fn get_timeout(transition: &Transition) -> Option<(&'static str, &Value)> {
    match &transition.trigger {
        Trigger::Timeout(key, delay) => Some((key, delay)),
        _ => None,
    }
}

impl Importer<'_> {
    /// Reads a key of `after`: a number of milliseconds, or the name of a delay.
    pub(super) fn read_timeout(&mut self, key: &str, at: usize) -> Option<Trigger> {
        let Some(millis) = key.trim().parse::<f64>().ok().filter(|millis| millis.is_finite())
        else {
            return Some(Trigger::Timeout("after_with", Value::new_text(at, key)));
        };
        let delay = Value::new_delay(at, millis / 1000.0);
        if delay.is_none() {
            self.report(at, format_args!("the delay `{key}` is negative or too long; correct it"));
        }
        Some(Trigger::Timeout("after", delay?))
    }

    /// Keeps all timeouts as `after` edges if those behave the same, and else turns all into delayed events.
    pub(super) fn lower_timers(&mut self) {
        if self.needs_delayed_events() {
            (0..self.nodes.len()).for_each(|state| self.replace_timeouts(state));
        }
    }

    fn needs_delayed_events(&self) -> bool {
        let model = &self.model;
        // The last state with a timeout so far.
        let mut previous = None;
        for (index, state) in model.states.iter().enumerate() {
            let timeouts =
                Vec::from_iter(state.transitions.iter().filter(|edge| get_timeout(edge).is_some()));
            // A refused `after` edge stays due, all edges of one delay fire, and one to a descendant exits less.
            let differs = timeouts.array_windows().any(|[a, b]| get_timeout(a) == get_timeout(b))
                || timeouts.iter().any(|edge| {
                    !edge.guards.is_empty() || !(edge.is_external || edge.targets.is_empty())
                });
            let has_wildcard = state.transitions.iter().any(|edge| {
                matches!(&edge.trigger, Trigger::Events(patterns) if patterns[0] == "*" || patterns[0].starts_with("xstate.after.") || patterns[0] == "xstate.*")
            });
            if differs || has_wildcard {
                return true;
            }
            // At equal deadlines, regions fire in document order here, and in the order of entry in XState.
            if !timeouts.is_empty()
                && let Some(previous) = previous.replace(index)
                && !model.is_descendant(index, previous)
                && model.is_parallel(model.find_common_ancestor(previous, &[index]))
            {
                return true;
            }
        }
        false
    }

    fn replace_timeouts(&mut self, state: usize) {
        let (mut timeouts, others): (Vec<_>, Vec<_>) =
            take(&mut self.model.states[state].transitions)
                .into_iter()
                .partition(|edge| get_timeout(edge).is_some());
        let mut previous_at = None;
        for transition in &mut timeouts {
            let Trigger::Timeout(key, delay) = take(&mut transition.trigger) else { continue };
            let at = delay.at;
            let event = self.model.copy_text(at, &self.format_event_name(state, key, &delay));
            transition.trigger = Trigger::Events(vec![event.to_string()]);
            transition.set_label(&format!("{delay} elapsed"));
            // The alternatives of one delay share a timer.
            if previous_at.replace(at) != Some(at) {
                let state = &mut self.model.states[state];
                let send = Value::new_table(at, [("event", event.clone()), (key, delay)]);
                state.entry_actions.push(Value::new_call(SEND, send));
                state.exit_actions.push(Value::new_call(CANCEL, event));
            }
        }
        // The exact names of these events precede the wildcards.
        self.model.states[state].transitions = timeouts.into_iter().chain(others).collect();
    }

    /// XState's name for the event: `xstate.after.500.light.red`.
    fn format_event_name(&self, state: usize, key: &str, delay: &Value) -> String {
        if self.model.is_too_large() {
            return String::new();
        }
        let duration = delay.to::<core::time::Duration>().ok().filter(|_| key == "after");
        let delay = duration.map_or_else(
            || delay.to_string(),
            |duration| (duration.as_micros() as f64 / 1e3).to_string(),
        );
        format!("xstate.after.{delay}.{}", self.nodes[state].id)
    }
}
