//! Where a file names hooks: `"name"`, `{ name = parameter }`, or a list of those.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use super::builtin::{EVENT, IN, NEVER};
use super::names::resolve_name;
use super::parameter::Misfit;
use super::reader::Reader;
use super::registry::{Condition, HookKind, Registry, Shelf};
use super::report::{Report, advice};
use super::value::{Data, NOTHING, Value};
use crate::{Context, Lifecycle};

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub at: usize,
    pub parameter: &'a Value,
}

/// The calls in `value`, and as errors, whatever else is there.
pub(super) fn calls(value: &Value) -> impl Iterator<Item = Result<Call<'_>, &Value>> {
    value.items().iter().map(|item| match &item.data {
        Data::Text(name) => Ok(Call { name, at: item.at, parameter: &NOTHING }),
        Data::Table(entries) if let [(name, parameter)] = &entries[..] => {
            Ok(Call { name, at: parameter.at, parameter })
        }
        _ => Err(item),
    })
}

/// Shows the calls in `value` as `near(2.0) and not hurt`, with `joint` for the `and`.
pub(super) fn describe<'a>(value: &'a Value, joint: &'a str) -> impl Display {
    fmt::from_fn(move |f| write_calls(f, value, joint, false))
}

fn write_calls(
    f: &mut fmt::Formatter<'_>,
    value: &Value,
    joint: &str,
    nested: bool,
) -> fmt::Result {
    let several = value.items().len() > 1;
    let (open, close) = if nested && several { ("(", ")") } else { ("", "") };
    f.write_str(open)?;
    for (index, Call { name, parameter, .. }) in calls(value).flatten().enumerate() {
        if index > 0 {
            write!(f, " {joint} ")?;
        }
        match (name, &parameter.data) {
            (_, Data::Nothing(_)) => f.write_str(name),
            ("not", _) => f.write_str("not ").and_then(|()| write_calls(f, parameter, "and", true)),
            ("any", _) => write_calls(f, parameter, "or", nested || several),
            _ => write!(f, "{name}({parameter})"),
        }?;
    }
    f.write_str(close)
}

impl<H> Shelf<H> {
    fn bind(&self, Call { name, at, parameter }: Call<'_>, report: &mut Report) -> Option<H> {
        let find_equivalent =
            || self.hooks.get(resolve_name(name, self.hooks.keys().map(|known| known.as_str())));
        let Some(bind) = self.hooks.get(name).or_else(find_equivalent) else {
            let cure = advice(name, self.hooks.keys().map(|known| known.as_str()));
            let is_first_event = self.kind == HookKind::Event && self.hooks.is_empty();
            let hint = if is_first_event {
                "; if events are only names, call `Registry::named_events`"
            } else {
                ""
            };
            report.add(at, format_args!("`{name}` is not a registered {}{cure}{hint}", self.kind));
            return None;
        };
        let blame = |misfit: Misfit| match parameter.data {
            Data::Nothing(_) => {
                report.add(at, format_args!("`{name}`: {misfit}, as in `{{ {name} = ... }}`"))
            }
            _ => report.add(misfit.at.unwrap_or(at), format_args!("`{name}`: {misfit}")),
        };
        bind(parameter).map_err(blame).ok()
    }
}

type Pick<L, C, H> = fn(&Registry<L, C>) -> &Shelf<H>;

/// A hook that is faulty, or that there is no registry for, comes back as `None`. The caller puts
/// something in its place, so that validation still sees that there is a hook.
impl<L: Lifecycle, C: Context> Reader<'_, L, C> {
    /// Looks up the hook of `call`. Without a registry, records that the file needs it.
    pub fn bind<H>(&mut self, call: Call<'_>, kind: HookKind, shelf: Pick<L, C, H>) -> Option<H> {
        let Some(registry) = self.registry else {
            self.required_hooks.insert((kind, call.name.into()));
            return None;
        };
        shelf(registry).bind(call, &mut self.report)
    }

    /// Any number of hooks.
    pub fn hooks<H>(
        &mut self,
        value: &Value,
        kind: HookKind,
        shelf: Pick<L, C, H>,
    ) -> Vec<Option<H>> {
        calls(value)
            .map(|call| self.well_formed(call).and_then(|call| self.bind(call, kind, shelf)))
            .collect()
    }

    /// Exactly one hook.
    pub fn hook<H>(&mut self, value: &Value, kind: HookKind, shelf: Pick<L, C, H>) -> Option<H> {
        let mut hooks = self.hooks(value, kind, shelf);
        if hooks.len() != 1 {
            self.report.add(value.at, format_args!("this names {} hooks; name one", hooks.len()));
        }
        hooks.pop().flatten()
    }

    /// A condition that holds if all those in `value` do.
    pub fn condition(&mut self, value: &Value) -> Condition<C> {
        match <[_; 1]>::try_from(self.conditions(value)) {
            Ok([only]) => only,
            Err(all) => Box::new(move |cx, step| all.iter().all(|holds| holds(cx, step))),
        }
    }

    fn conditions(&mut self, value: &Value) -> Vec<Condition<C>> {
        self.require_a_call(value, "condition");
        calls(value).filter_map(|call| self.one_condition(call)).collect()
    }

    fn one_condition(&mut self, call: Result<Call<'_>, &Value>) -> Option<Condition<C>> {
        let call = self.well_formed(call)?;
        match (call.name, &call.parameter.data) {
            (name @ ("not" | "any"), Data::Nothing(_)) => {
                let message = format_args!(
                    "`{name}` needs conditions, as in `{{ {name} = [\"a\", \"b\"] }}`"
                );
                self.report.add(call.at, message);
                None
            }
            ("not", _) => {
                let holds = self.condition(call.parameter);
                Some(Box::new(move |cx, step| !holds(cx, step)))
            }
            ("any", _) => {
                let any = self.conditions(call.parameter);
                Some(Box::new(move |cx, step| any.iter().any(|holds| holds(cx, step))))
            }
            (IN, _) => self.read_in_state(call),
            (EVENT, _) => Some(self.read_is_event(call.parameter)),
            (NEVER, Data::Nothing(_)) => Some(Box::new(|_, _| false)),
            _ => self.bind(call, HookKind::Condition, |registry| &registry.conditions),
        }
    }

    pub fn require_a_call(&mut self, value: &Value, noun: &str) {
        if value.items().is_empty() {
            self.report.add(value.at, format_args!("this names no {noun}; name at least one"));
        }
    }

    pub fn well_formed<'v>(&mut self, call: Result<Call<'v>, &Value>) -> Option<Call<'v>> {
        let blame = |found: &Value| match &found.data {
            Data::Table(entries) if entries.len() > 1 => {
                let cure = "for several, write a list: `[{ a = 1 }, { b = 2 }]`";
                self.report.add(found.at, format_args!("a table names one hook; {cure}"));
            }
            _ => self.report.expected("a hook: `\"name\"` or `{ name = parameter }`", found),
        };
        call.map_err(blame).ok()
    }
}
