//! The keys of the format, and reading the plain values under them.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::Deserialize;

use super::names::resolve_name;
use super::report::{Report, advice};
use super::value::{Data, Value};
use crate::Name;
use crate::name::closest;

/// One sort of table, and the keys that it can have.
pub(super) struct Section {
    /// What it should look like, after "expected".
    shape: &'static str,
    /// Where it is, after "belongs".
    place: &'static str,
    keys: &'static [&'static [&'static str]],
}

pub(super) const TRIGGERS: &[&str] =
    &["when", "after", "after_ticks", "after_with", "every", "on_event", "on_done", "always"];
pub(super) const EFFECTS: &[&str] = &["to", "push", "pop", "revert", "stay", "defer"];
const CONTENTS: &[&str] = &[
    "kind",
    "on",
    "edges",
    "behavior",
    "check",
    "may_switch_to",
    "can_exit",
    "choose",
    "steps",
    "random",
];
const STATE_ONLY: &[&str] =
    &["former_names", "include", "with", "weight", "weight_with", "cooldown"];
pub(super) const STEP_KINDS: &[&str] = &["run", "wait", "repeat", "wait_until", "wait_for"];

pub(super) const FILE: Section = Section {
    shape: "a table with `version` and `states`",
    place: "at the top of the file, above the first [heading]",
    keys: &[&["version", "start", "limits", "parameters", "root", "states", "$schema"]],
};
pub(super) const LIMITS: Section = Section {
    shape: "a table such as `{ cascade = 1000, stack = 64 }`",
    place: "in `limits`",
    keys: &[&["cascade", "stack"]],
};
pub(super) const ROOT: Section =
    Section { shape: "a table under `[root]`", place: "in `[root]`", keys: &[CONTENTS] };
pub(super) const STATE: Section = Section {
    shape: "a state: a table under a heading such as `[states.Idle]`",
    place: "in a state",
    keys: &[&["parent", "start"], CONTENTS, STATE_ONLY],
};
pub(super) const LISTED_STATE: Section = Section {
    shape: "a state: a table with a `name`",
    keys: &[&["name", "parent", "start"], CONTENTS, STATE_ONLY],
    ..STATE
};
pub(super) const START: Section = Section {
    shape: "a table with `to`",
    place: "in `start`",
    keys: &[&["to", "action", "label"]],
};
pub(super) const EDGE: Section = Section {
    shape: "an edge such as `{ after = \"1s\", to = \"Idle\" }`",
    place: "in one of a state's `edges`",
    keys: &[
        TRIGGERS,
        EFFECTS,
        &["guard", "action", "force", "reenter", "label", "held_for", "cooldown"],
    ],
};
pub(super) const STEP: Section = Section {
    shape: "a step such as `{ wait = \"1s\" }`",
    place: "in one of a state's `steps`",
    keys: &[STEP_KINDS, &["every"]],
};
pub(super) const DELAYED_EVENT: Section = Section {
    shape: "the name of an event, or a table such as `{ event = \"Retry\", after = \"1s\" }`",
    place: "in `@send`",
    keys: &[&["event", "after", "after_with"]],
};
pub(super) const BRANCH: Section = Section {
    shape: "a branch such as `{ when = \"armed\", action = \"fire\" }`",
    place: "in `@if`",
    keys: &[&["when", "action"]],
};

impl Section {
    fn keys(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.keys.iter().copied().flatten().copied()
    }

    fn has(&self, key: &str) -> bool {
        self.keys().any(|known| known == key)
    }

    fn cure(&self, key: &str, value: &Value) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let home = [FILE, STATE, EDGE, STEP, LIMITS].into_iter().find(|other| other.has(key));
            let like_a_state = matches!(value.data, Data::Table(_)) && self.has("parent");
            match home {
                Some(home) => write!(f, "; it belongs {}", home.place),
                None if like_a_state && closest(key, self.keys()).is_none() => {
                    write!(
                        f,
                        "; a child state has its own heading, `[states.{key}]`, and a `parent`"
                    )
                }
                None => write!(f, "{}", advice(key, self.keys().map(|known| known as &str))),
            }
        })
    }
}

/// Each of these reports a value that does not fit, and returns nothing in its place.
impl Report {
    /// Checks that `table` is a table, and that it has the keys of `section` at most once and no others.
    pub fn check_keys(&mut self, table: &Value, section: &Section) {
        let mut seen = Vec::new();
        for (key, value) in self.entries(table, section.shape) {
            if !section.has(key) {
                self.add(value.at, format_args!("unknown key `{key}`{}", section.cure(key, value)));
            } else if seen.contains(&key) {
                self.add(value.at, format_args!("`{key}` is given twice; keep one"));
            } else {
                seen.push(key);
            }
        }
    }

    pub fn entries<'a>(&mut self, table: &'a Value, wanted: &str) -> &'a [(String, Value)] {
        match &table.data {
            Data::Table(entries) => return entries,
            // Left out, or RON's empty struct, `()`.
            Data::Nothing(_) => {}
            _ => self.expected(wanted, table),
        }
        &[]
    }

    /// The value under `key`, if there is one, as a `T`.
    pub fn field<'a, T: Deserialize<'a>>(&mut self, table: &'a Value, key: &str) -> Option<T> {
        let value = table.get(key)?;
        value.to().map_err(|misfit| self.add(value.at, format_args!("`{key}`: {misfit}"))).ok()
    }

    pub fn state_name(&mut self, value: &Value) -> Option<Name> {
        let Data::Text(name) = &value.data else {
            self.expected("the name of a state, in quotes", value);
            return None;
        };
        Some(name.into())
    }

    /// The one of `choices` that is called `name`.
    pub fn choice<T: Copy>(
        &mut self,
        (name, at): (&str, usize),
        noun: &str,
        choices: impl Iterator<Item = (&'static str, T)> + Clone,
    ) -> Option<T> {
        let name = resolve_name(name, choices.clone().map(|(known, _)| known as &str));
        let found = choices.clone().find(|&(known, _)| known == name);
        if found.is_none() {
            let cure = advice(name, choices.map(|(known, _)| known as &str));
            self.add(at, format_args!("`{name}` is not {noun}{cure}"));
        }
        found.map(|(_, choice)| choice)
    }
}
