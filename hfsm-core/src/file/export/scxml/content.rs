//! Writes actions as executable content, and conditions as expressions.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use super::{Writer, escape, is_token};
use crate::file::builtin::{CANCEL, EVENT, IF, IN, LOG, NEVER, RAISE, SEND};
use crate::file::call::{Call, calls};
use crate::file::value::{Data, Value};

/// Qt reads only whole milliseconds.
pub(super) fn format_delay(delay: Duration) -> String {
    match delay.as_nanos() {
        // The importer reads a delay of zero as this.
        1 => "0ms".into(),
        nanos => format!("{}ms", nanos as f64 / 1e6),
    }
}

fn format_call(Call { name, parameter, .. }: Call<'_>) -> String {
    match parameter.data {
        Data::Nothing(_) => name.into(),
        _ => format!("{name}({parameter})"),
    }
}

impl Writer<'_> {
    pub(super) fn write_block(&mut self, name: &'static str, actions: &Value) {
        self.open(name, &[]);
        self.write_actions(Some(actions));
        self.close();
    }

    pub(super) fn write_empty(&mut self, name: &'static str, attributes: &[(&str, &str)]) {
        self.open(name, attributes);
        self.close();
    }

    pub(super) fn write_actions(&mut self, actions: Option<&Value>) {
        for call in actions.into_iter().flat_map(calls).flatten() {
            let parameter = call.parameter;
            let text = parameter.get("event").unwrap_or(parameter).as_text().unwrap_or_default();
            if matches!(call.name, RAISE | SEND) && !is_token(text) {
                self.refuse(call.at, format_args!("the event `{text}`, which is not an XML name"));
            }
            match call.name {
                RAISE => self.write_empty("raise", &[("event", text)]),
                SEND => {
                    let delay = parameter
                        .get("after")
                        .and_then(|delay| delay.to().ok())
                        .map_or_default(format_delay);
                    let hook =
                        parameter.get("after_with").and_then(|hook| calls(hook).flatten().next());
                    let hook = hook.map_or_default(format_call);
                    self.write_empty(
                        "send",
                        &[("event", text), ("id", text), ("delay", &delay), ("delayexpr", &hook)],
                    );
                }
                CANCEL => self.write_empty("cancel", &[("sendid", text)]),
                LOG => self.write_empty("log", &[("label", text)]),
                IF => self.write_branches(parameter.items()),
                _ => {
                    self.write_indentation();
                    self.text
                        .push_str(&format!("<script>{}</script>\n", escape(&format_call(call))));
                }
            }
        }
    }

    fn write_branches(&mut self, branches: &[Value]) {
        for (index, branch) in branches.iter().enumerate() {
            let condition = branch.get("when").map(|condition| self.format_condition(condition));
            match (index, condition.as_deref()) {
                (0, condition) => self.open("if", &[("cond", condition.unwrap_or("true"))]),
                (_, None) if index + 1 == branches.len() => self.write_empty("else", &[]),
                (_, condition) => {
                    self.write_empty("elseif", &[("cond", condition.unwrap_or("true"))])
                }
            }
            self.write_actions(branch.get("action"));
        }
        if !branches.is_empty() {
            self.close();
        }
    }

    pub(super) fn format_condition(&mut self, conditions: &Value) -> String {
        self.format_operands(conditions, " && ")
    }

    fn format_operands(&mut self, conditions: &Value, operator: &str) -> String {
        let has_several = conditions.items().len() > 1;
        let operands = calls(conditions).flatten().map(|call| {
            let operand = match call.name {
                "not" => return format!("!({})", self.format_condition(call.parameter)),
                IN => {
                    return format!(
                        "In('{}')",
                        self.state_names.resolve(&call.parameter.to_string())
                    );
                }
                NEVER => return "false".into(),
                "any" => self.format_operands(call.parameter, " || "),
                EVENT => {
                    self.refuse(call.at, format_args!("`{EVENT}`"));
                    String::new()
                }
                _ => format_call(call),
            };
            if has_several && !is_token(&operand) { format!("({operand})") } else { operand }
        });
        Vec::from_iter(operands).join(operator)
    }
}
