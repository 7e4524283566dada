//! Repeats a run of an exploration as a [`Scenario`], and writes the code that does so.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::Debug;
use core::time::Duration;

use super::replay::Runner;
use super::{Explorable, Explorer, Input, ValueOf};
use crate::{Chart, Scenario, Trace};

impl<D: Chart<Context: Explorable>> Explorer<D> {
    /// Creates a scenario on this explorer's chart and context, with the `dt` of its first tick input.
    /// Its trace lists [only the hooks that exist](Trace::hooks_only), as a counterexample does.
    pub fn create_scenario(&self) -> Scenario<'static, D, ValueOf<D>> {
        let Runner { machine, context } = Runner::new(self, self.create_trace());
        let dt = self.get_first_dt().unwrap_or_default();
        Scenario::from_parts(machine, context, |value, call| D::Context::lend(value, call), dt)
    }

    pub(super) fn create_trace(&self) -> Trace {
        self.empty_trace.clone()
    }

    fn get_first_dt(&self) -> Option<Duration> {
        self.inputs.iter().find_map(|bound| match bound.input {
            Input::Tick(dt) => Some(dt),
            _ => None,
        })
    }
}

impl<D: Chart<Context: Explorable>> Scenario<'_, D, ValueOf<D>> {
    /// Applies the input of `explorer` that is called `name`.
    ///
    /// # Panics
    ///
    /// If `explorer` has no such input.
    #[track_caller]
    pub fn apply(&mut self, explorer: &Explorer<D>, name: &str) -> &mut Self {
        let Some(input) = explorer.inputs.iter().find(|input| input.name == name) else {
            panic!("no input is named `{name}` in {explorer:?}");
        };
        let result = self.call(|machine, context| input.apply(machine, context));
        self.expect_success(result.map(drop))
    }
}

/// Returns the statements that apply the inputs of `explorer` at `indices` to a scenario.
pub(super) fn format_scenario<D: Chart<Context: Explorable>>(
    explorer: &Explorer<D>,
    indices: &[usize],
) -> String {
    let is_plain_tick = |index: usize| matches!(explorer.inputs[index].input, Input::Tick(dt) if Some(dt) == explorer.get_first_dt());
    let runs = indices.chunk_by(|&left, &right| left == right && is_plain_tick(left));
    let calls = runs.map(|run| {
        let bound = &explorer.inputs[run[0]];
        let call = match &bound.input {
            Input::Tick(_) if is_plain_tick(run[0]) => Some(format!("ticks({})", run.len())),
            Input::WaitForTimer => Some("wait_for_timer()".into()),
            Input::Send(event) => format_event(&**event).map(|event| format!("send({event})")),
            _ => None,
        };
        call.unwrap_or_else(|| format!("apply(&explorer, {:?})", bound.name))
    });
    let calls = Vec::from_iter(calls.map(|call| format!("\n    .{call}"))).concat();
    format!("let mut scenario = explorer.create_scenario();\nscenario.start(){calls};")
}

/// Returns an expression for `event` if it is a string literal, a unit struct or a unit variant.
fn format_event<E: Debug>(event: &E) -> Option<String> {
    let (text, path) = (format!("{event:?}"), type_name::<E>());
    let is_type_name = |name: &str| {
        name.starts_with(char::is_uppercase)
            && name.chars().all(|next| next.is_alphanumeric() || next == '_')
    };
    match path.rsplit("::").next()? {
        "&str" => Some(text),
        name if !is_type_name(name) || !is_type_name(&text) => None,
        name if name == text => Some(text),
        name => Some(format!("{name}::{text}")),
    }
}
