//! Reads the steps of a sequence, and a state's part in a choice.

use alloc::string::ToString;
use core::time::Duration;

use super::call::describe;
use super::keys::{STEP, STEP_KINDS};
use super::reader::Reader;
use super::registry::{HookKind, Number};
use super::value::Value;
use crate::{Context, Lifecycle, State};

impl<L: Lifecycle, C: Context> Reader<'_, L, C> {
    pub fn read_step(&mut self, state: &mut State<L, C>, step: &Value) {
        let mistake_count = self.report.count();
        self.report.check_keys(step, &STEP);
        let is_repeat = step.get("repeat").is_some();
        let kinds = STEP_KINDS.iter().filter(|&&key| !(is_repeat && key == "run"));
        let mut found = kinds.filter_map(|&key| Some((key, step.get(key)?)));
        let (first, second) = (found.next(), found.next());
        if let Some(((first, _), (second, value))) = first.zip(second) {
            let message =
                format_args!("a step cannot have both `{first}` and `{second}`; write two steps");
            self.report.add(value.at, message);
        }
        if self.report.count() == mistake_count {
            let is_complete = step.get("every").is_some() && step.get("run").is_some();
            if (is_repeat && !is_complete) || (!is_repeat && step.get("every").is_some()) {
                let message = "write this as `{ repeat = 3, every = \"0.2s\", run = \"name\" }`";
                self.report.add(step.at, message);
            } else if first.is_none() {
                self.lacks(step, "this step is empty", STEP_KINDS);
            }
        }

        match first {
            Some(("wait", _)) => {
                _ = state.wait(self.report.field(step, "wait").unwrap_or_default())
            }
            Some(("wait_until", condition)) => {
                state.wait_until(self.condition(condition));
                state.label_last_step(describe(condition, "and").to_string().into());
            }
            Some(("wait_for", events)) => {
                state.wait_for_match(self.read_any_event(events));
                state.label_last_step(describe(events, "or").to_string().into());
            }
            _ => self.read_action_step(state, step),
        }
    }

    fn read_action_step(&mut self, state: &mut State<L, C>, step: &Value) {
        let actions = step.get("run").map_or_default(|actions| self.read_actions(actions));
        let run_all = move |cx: &mut C::Of<'_>, step: &mut crate::Step<'_, C::Event>| {
            actions.iter().try_for_each(|action| action(cx, step))
        };
        match self.report.field(step, "repeat") {
            Some(count) => state.repeat(
                count,
                self.report.field(step, "every").unwrap_or(Duration::MAX),
                run_all,
            ),
            None => state.run(run_all),
        };
    }

    pub fn read_choice(&mut self, state: &mut State<L, C>, table: &Value) {
        if let Some(hook) = table.get("random") {
            state.random(self.read_number_hook(hook));
        }
        let options = match (table.get("weight"), table.get("weight_with"), table.get("cooldown")) {
            (Some(_), Some(hook), _) => {
                return self
                    .report
                    .add(hook.at, "a state cannot have both `weight` and `weight_with`; keep one");
            }
            (Some(_), None, _) => state.weight(self.report.field(table, "weight").unwrap_or(1.0)),
            (None, Some(hook), _) => state.weight_with(self.read_number_hook(hook)),
            (None, None, Some(cooldown)) => {
                let message = "a state's `cooldown` applies to it as a choice; add a `weight`, or move it to an edge";
                return self.report.add(cooldown.at, message);
            }
            (None, None, None) => return,
        };
        if let Some(duration) = self.report.field(table, "cooldown") {
            options.cooldown(duration);
        }
    }

    fn read_number_hook(&mut self, value: &Value) -> Number<C> {
        let hook = self.hook(value, HookKind::Number, |registry| &registry.numbers);
        hook.unwrap_or_else(|| alloc::boxed::Box::new(|_, _| 1.0))
    }
}
