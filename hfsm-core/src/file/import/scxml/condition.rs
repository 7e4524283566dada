//! Reads a `cond`. One that only combines `In()`, `true` and `false` is built in; any other is a hook.

use alloc::vec::Vec;
use alloc::{format, vec};

use super::Importer;
use super::document::collapse_whitespace;
use crate::file::builtin::{IN, NEVER};
use crate::file::value::{Data, Value};

/// How deep parentheses and negations can nest.
const MAX_NESTING: usize = 16;

impl Importer<'_> {
    /// Returns conditions that must all hold.
    pub(super) fn read_condition(&mut self, text: &str, at: usize) -> Vec<Value> {
        let mut parser = Parser { importer: self, rest: text, at, unknown_ids: Vec::new() };
        let condition = parser.parse_disjunction(0).filter(|_| parser.rest.trim().is_empty());
        let (Some(condition), unknown_ids) = (condition, parser.unknown_ids) else {
            let name = collapse_whitespace(text);
            // The chart format reserves these two names.
            let name = if matches!(&*name, "not" | "any") { format!("({name})") } else { name };
            return vec![Value::new_text(at, name)];
        };
        for id in unknown_ids {
            let message = format_args!("no state has the id `{id}`, so `In` is always false");
            self.diagnostics.warnings.add(at, message);
        }
        match text {
            "true" | "True" => Vec::new(),
            _ => condition,
        }
    }
}

/// Each method returns conditions that must all hold, or `None` if the text is not built in.
struct Parser<'p, 't> {
    importer: &'p Importer<'p>,
    rest: &'t str,
    at: usize,
    unknown_ids: Vec<&'t str>,
}

impl Parser<'_, '_> {
    fn parse_disjunction(&mut self, depth: usize) -> Option<Vec<Value>> {
        let mut alternatives = vec![self.parse_conjunction(depth)?];
        while self.try_consume(&["||", "or "]) {
            alternatives.push(self.parse_conjunction(depth)?);
        }
        if alternatives.len() == 1 {
            return alternatives.pop();
        }
        // `any` takes calls, and a list is not one, so a conjunction becomes a double negation.
        let to_call = |all: Vec<Value>| match Value::new_list(self.at, all) {
            list @ Value { data: Data::List(_), .. } => {
                Value::new_call("not", Value::new_call("not", list))
            }
            call => call,
        };
        let calls = alternatives.into_iter().map(to_call).collect();
        Some(vec![Value::new_call("any", Value::new_list(self.at, calls))])
    }

    fn parse_conjunction(&mut self, depth: usize) -> Option<Vec<Value>> {
        let mut conditions = self.parse_operand(depth)?;
        while self.try_consume(&["&&", "and "]) {
            conditions.extend(self.parse_operand(depth)?);
        }
        Some(conditions)
    }

    fn parse_operand(&mut self, depth: usize) -> Option<Vec<Value>> {
        let at = self.at;
        let condition = if depth > MAX_NESTING {
            return None;
        } else if self.try_consume(&["("]) {
            return self.parse_disjunction(depth + 1).filter(|_| self.try_consume(&[")"]));
        } else if self.try_consume(&["!", "not "]) {
            Value::new_call("not", Value::new_list(at, self.parse_operand(depth + 1)?))
        } else if self.try_consume(&["true", "True"]) {
            Value::new_call("not", Value::new_text(at, NEVER))
        } else if self.try_consume(&["false", "False"]) {
            Value::new_text(at, NEVER)
        } else {
            self.parse_in()?
        };
        Some(vec![condition])
    }

    fn parse_in(&mut self) -> Option<Value> {
        if !(self.try_consume(&["In"]) && self.try_consume(&["("])) {
            return None;
        }
        let (argument, rest) = self.rest.split_once(')')?;
        self.rest = rest;
        let literal = parse_string_literal(argument.trim());
        let id = literal.unwrap_or(argument.trim());
        if self.importer.state_indices.contains_key(id) {
            return Some(Value::new_call(IN, Value::new_text(self.at, id)));
        }
        // Without quotes, which the null data model allows, an unknown id may be a variable.
        self.unknown_ids.push(literal?);
        Some(Value::new_text(self.at, NEVER))
    }

    /// Consumes the first of `tokens` that follows. Returns `false` if none does.
    fn try_consume(&mut self, tokens: &[&str]) -> bool {
        let rest = tokens.iter().find_map(|token| self.rest.trim_start().strip_prefix(token));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }
}

/// The content of `expression` if that is one quoted string without escapes.
pub(super) fn parse_string_literal(expression: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| {
        let content = expression.strip_prefix(quote)?.strip_suffix(quote)?;
        (!content.contains([quote, '\\'])).then_some(content)
    })
}
