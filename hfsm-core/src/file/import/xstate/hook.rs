//! Reads actions and guards, which are all hooks: JSON cannot hold XState's built-in ones.

use alloc::vec::Vec;

use super::Importer;
use crate::file::value::{Data, Value};

/// Keeps a parameter within the nesting limit of TOML files.
const MAX_PARAMETER_NESTING: usize = 32;

impl Importer<'_> {
    pub(super) fn read_actions(&mut self, actions: Option<&Value>) -> Vec<Value> {
        actions
            .map_or_default(Value::items)
            .iter()
            .filter_map(|action| self.read_hook(action, &[]))
            .collect()
    }

    pub(super) fn read_guard(&mut self, guard: Option<&Value>) -> Option<Value> {
        self.read_hook(guard.filter(|guard| guard.as_text() != Some(""))?, &["not", "any"])
    }

    /// Reads `"name"` or `{ "type": "name", "params": .. }`. Without `params`, the parameter is a table of
    /// the other keys.
    fn read_hook(&mut self, hook: &Value, reserved: &[&str]) -> Option<Value> {
        let Some(name) = hook.get("type").unwrap_or(hook).as_text() else {
            self.diagnostics
                .errors
                .expected("a name, or an object with the name as its `type`", hook);
            return None;
        };
        if name.starts_with('@') || reserved.contains(&name) {
            self.report(hook.at, format_args!("chart files reserve the name `{name}`; rename it"));
        }
        let other_keys = hook.entries().iter().filter(|(key, _)| key != "type" && key != "params");
        let data = hook.get("params").map_or_else(
            || Data::Table(other_keys.cloned().collect()),
            |params| params.data.clone(),
        );
        let parameter = Value { at: hook.at, data };
        if parameter.data == Data::Table(Vec::new()) {
            return Some(Value::new_text(hook.at, name));
        }
        self.check_nesting(&parameter).then(|| Value::new_call(name, parameter))
    }

    /// Reports `parameter`, and returns `false`, if it is nested too deeply.
    pub(super) fn check_nesting(&mut self, parameter: &Value) -> bool {
        let is_valid = compute_depth(parameter) <= MAX_PARAMETER_NESTING;
        if !is_valid {
            let message =
                format_args!("this is nested more than {MAX_PARAMETER_NESTING} deep; flatten it");
            self.report(parameter.at, message);
        }
        is_valid
    }
}

fn compute_depth(value: &Value) -> usize {
    let deepest = match &value.data {
        Data::List(items) => items.iter().map(compute_depth).max(),
        _ => value.entries().iter().map(|(_, value)| compute_depth(value)).max(),
    };
    deepest.map_or(0, |depth| depth + 1)
}
