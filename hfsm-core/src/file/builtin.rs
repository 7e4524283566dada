//! The actions and conditions that need no registration. Their names begin with `@`, so that they cannot
//! collide with a program's hooks.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use super::call::{Call, calls};
use super::keys::{BRANCH, DELAYED_EVENT};
use super::reader::Reader;
use super::registry::{Action, Condition, Delay, HookKind};
use super::value::Value;
use crate::{Context, Lifecycle};

pub(super) const IN: &str = "@in";
pub(super) const EVENT: &str = "@event";
pub(super) const NEVER: &str = "@never";
pub(super) const RAISE: &str = "@raise";
pub(super) const SEND: &str = "@send";
pub(super) const CANCEL: &str = "@cancel";
pub(super) const IF: &str = "@if";
pub(super) const LOG: &str = "@log";

impl<L: Lifecycle, C: Context> Reader<'_, L, C> {
    /// An action that is invalid or unbound becomes a no-op, so that validation still sees it.
    pub fn read_actions(&mut self, value: &Value) -> Vec<Action<C>> {
        let read = |call| {
            let action = self.well_formed(call).and_then(|call| self.read_action(call));
            action.unwrap_or_else(|| Box::new(|_, _| Ok(())))
        };
        calls(value).map(read).collect()
    }

    fn read_action(&mut self, call: Call<'_>) -> Option<Action<C>> {
        match call.name {
            RAISE => {
                let create_event = self.read_event(call.parameter, call.at)?;
                Some(Box::new(move |_, step| {
                    step.raise(create_event());
                    Ok(())
                }))
            }
            SEND => self.read_send(call),
            CANCEL => {
                let name = self.read_text(call.parameter, call.at, "the name of an event")?;
                let get_name = self.check_event(&name, call.at)?.get_name;
                Some(Box::new(move |_, step| {
                    step.cancel(|event| get_name(event) == name);
                    Ok(())
                }))
            }
            IF => Some(self.read_branches(call.parameter)),
            LOG => {
                let text = self.read_text(call.parameter, call.at, "the text to log")?;
                let logger = self.registry?.logger.clone()?;
                Some(Box::new(move |cx, step| {
                    logger(cx, step, &text);
                    Ok(())
                }))
            }
            _ => self.bind(call, HookKind::Action, |registry| &registry.actions),
        }
    }

    fn read_send(&mut self, Call { at, parameter, .. }: Call<'_>) -> Option<Action<C>> {
        if parameter.as_text().is_none() {
            self.report.check_keys(parameter, &DELAYED_EVENT);
        }
        let create_event = self.read_event(parameter.get("event").unwrap_or(parameter), at);
        let get_delay = self.read_delay(parameter);
        let (create_event, get_delay) = (create_event?, get_delay?);
        Some(Box::new(move |cx, step| {
            let delay = get_delay(cx, step);
            step.raise_after(delay, create_event());
            Ok(())
        }))
    }

    fn read_delay(&mut self, send: &Value) -> Option<Delay<C>> {
        let Some(hook) = send.get("after_with") else {
            let delay: Duration = self.report.field(send, "after").unwrap_or_default();
            return Some(Box::new(move |_, _| delay));
        };
        if send.get("after").is_some() {
            self.report.add(hook.at, "`@send` cannot have both `after` and `after_with`; keep one");
        }
        self.hook(hook, HookKind::Delay, |registry| &registry.delays)
    }

    /// Returns a constructor of the event that `value` names, because events need not be `Clone`.
    fn read_event(
        &mut self,
        value: &Value,
        at: usize,
    ) -> Option<impl Fn() -> C::Event + use<L, C>> {
        let name = self.read_text(value, at, "the name of an event")?;
        let parse = self.check_event(&name, at)?.parse;
        Some(move || parse(&name).expect("`check_event` has parsed this name"))
    }

    fn read_branches(&mut self, branches: &Value) -> Action<C> {
        let branches = Vec::from_iter(branches.items().iter().map(|branch| {
            self.report.check_keys(branch, &BRANCH);
            let condition = branch.get("when").map(|when| self.condition(when));
            (condition, branch.get("action").map_or_default(|actions| self.read_actions(actions)))
        }));
        Box::new(move |cx, step| {
            let selected = (branches.iter())
                .find(|(condition, _)| condition.as_ref().is_none_or(|holds| holds(cx, step)));
            selected
                .into_iter()
                .flat_map(|(_, actions)| actions)
                .try_for_each(|action| action(cx, step))
        })
    }

    pub fn read_in_state(&mut self, call: Call<'_>) -> Option<Condition<C>> {
        let name = self.read_text(call.parameter, call.at, "the name of a state")?;
        let state = self.state_names.resolve(&name);
        if !self.state_names.contains(&state) {
            let message = format_args!("`{name}` is not a state");
            self.report.add_unknown_name(call.at, message, &name, self.state_names.iter());
        }
        Some(Box::new(move |_, step| step.is_in(&state)))
    }

    pub fn read_is_event(&mut self, events: &Value) -> Condition<C> {
        let patterns = self.read_event_patterns(events);
        Box::new(move |_, step| {
            step.event().is_some_and(|event| patterns.iter().any(|matches| matches(event)))
        })
    }

    /// Reports at `at`, because an omitted parameter has no position.
    fn read_text(&mut self, value: &Value, at: usize, expected: &str) -> Option<String> {
        if value.as_text().is_none() {
            self.report.add(at, format_args!("expected {expected}, found {}", value.described()));
        }
        value.as_text().map(String::from)
    }
}
