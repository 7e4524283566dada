//! Validates names, and resolves them under Unicode canonical equivalence.
//!
//! A declaration keeps its exact spelling, because code and saves refer to it by those bytes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use unicode_normalization::UnicodeNormalization;

use super::expand::Instance;
use super::keys::EFFECTS;
use super::list_states;
use super::reader::Reader;
use super::report::{Report, is_invisible};
use super::value::{Data, NONE_KEYWORD, Null, Value};
use crate::{Context, Lifecycle, Name};

/// Returns the item of `declared` that equals `name`, or else the first that is canonically
/// equivalent to it, or else `name`.
pub(super) fn resolve_name<'a>(
    name: &'a str,
    mut declared: impl Iterator<Item = &'a str> + Clone,
) -> &'a str {
    if declared.clone().any(|candidate| candidate == name) {
        return name;
    }
    declared.find(|candidate| candidate.nfd().eq(name.nfd())).unwrap_or(name)
}

/// The state names that a file declares, indexed so that resolving one takes logarithmic time.
#[derive(Default)]
pub(super) struct StateNames {
    exact: BTreeSet<Name>,
    /// The first declaration with each NFC form.
    by_nfc: BTreeMap<String, Name>,
}

impl StateNames {
    pub fn insert(&mut self, name: &Name) {
        self.exact.insert(name.clone());
        self.by_nfc.entry(name.nfc().collect()).or_insert_with(|| name.clone());
    }

    /// Inserts the names in `instance` and in all that it includes.
    pub fn insert_all(&mut self, instance: &Instance<'_>) {
        list_states(&instance.tree)
            .into_iter()
            .for_each(|(name, _)| self.insert(&Name::copied(name)));
        instance.included.values().for_each(|inner| self.insert_all(inner));
    }

    /// Returns `true` if `name`, or else each part of it as a path, is declared.
    pub fn contains(&self, name: &str) -> bool {
        self.exact.contains(name) || name.split('.').all(|part| self.exact.contains(part))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.exact.iter().map(Name::as_str)
    }

    /// Returns the declaration that `name` refers to, by the rules of [`resolve_name`].
    pub fn resolve(&self, name: &str) -> Name {
        (self.exact.get(name))
            .or_else(|| self.by_nfc.get(&name.nfc().collect::<String>()))
            .map_or_else(|| Name::copied(name), Name::clone)
    }
}

impl Report {
    /// Reports a declared `name` that is empty, or begins or ends with a non-printing character.
    pub fn check_state_name(&mut self, name: &str, at: usize) {
        let trimmed =
            name.trim_matches(|c: char| c.is_whitespace() || c.is_control() || is_invisible(c));
        if trimmed.is_empty() {
            self.add(at, format_args!("the state name \"{name}\" is blank; write a name"));
        } else if trimmed != name {
            let cause = "begins or ends with whitespace or an invisible character";
            self.add(at, format_args!("the state name \"{name}\" {cause}; write \"{trimmed}\""));
        }
    }
}

impl<L: Lifecycle, C: Context> Reader<'_, L, C> {
    /// Reports each `key: None` in `table` for which a state or hook named `None` could be meant.
    pub fn check_none_keywords(&mut self, table: &Value) {
        let Data::Table(entries) = &table.data else { return };
        for (key, value) in entries {
            if value.data == Data::Nothing(Null::Keyword) && self.can_refer_to_none(table, key) {
                let help = format_args!("write `{key}: \"None\"` for the name, or remove `{key}`");
                self.report.add(value.at, format_args!("`{key}: None` is ambiguous; {help}"));
            }
        }
    }

    /// Returns `true` if a state or hook named `None` exists that `key` in `table` could refer to.
    fn can_refer_to_none(&self, table: &Value, key: &str) -> bool {
        let has_state = self.state_names.exact.contains(NONE_KEYWORD);
        let has_effect = || EFFECTS.iter().chain(&["every"]).any(|key| table.get(key).is_some());
        match (key, self.registry) {
            ("to" | "push", _) => has_state && !has_effect(),
            ("parent", _) => {
                has_state && table.get("name").is_none_or(|name| name.to_string() != NONE_KEYWORD)
            }
            ("start" | "may_switch_to", _) => has_state,
            ("action", Some(registry)) => registry.actions.hooks.contains_key(NONE_KEYWORD),
            ("guard" | "can_exit", Some(registry)) => {
                registry.conditions.hooks.contains_key(NONE_KEYWORD)
            }
            ("check", Some(registry)) => registry.checks.hooks.contains_key(NONE_KEYWORD),
            ("choose", Some(registry)) => registry.choosers.hooks.contains_key(NONE_KEYWORD),
            ("behavior", Some(registry)) => registry.behaviors.hooks.contains_key(NONE_KEYWORD),
            _ => false,
        }
    }

    /// Reads a reference to a state.
    pub fn resolve_state(&mut self, value: &Value) -> Option<Name> {
        self.report.state_name(value).map(|name| self.state_names.resolve(&name))
    }

    /// Reads one reference to a state, or a list of at least one.
    pub fn resolve_states(&mut self, value: &Value) -> Vec<Name> {
        let references = match &value.data {
            Data::List(items) if !items.is_empty() => items,
            _ => core::slice::from_ref(value),
        };
        references.iter().filter_map(|item| self.resolve_state(item)).collect()
    }
}
