//! Imports XState 5 machines from JSON.
//!
//! XState departs from the SCXML algorithm in several ways. `transition` lowers its domains, `timer` its
//! delayed transitions, `eventless` its end of `always` loops, and `priority` its selection of transitions.

mod eventless;
mod hook;
mod priority;
mod state;
mod target;
mod timer;
mod transition;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use super::done::Completion;
use super::model::Model;
use crate::file::load::Diagnostics;
use crate::file::value::{Data, Value};
use crate::name::{DidYouMean, closest};

/// Keys that XState 5 ignores or rejects, with their replacements.
const VERSION_4_KEYS: [(&str, &str); 7] = [
    ("cond", "`guard`"),
    ("in", "a `guard`"),
    ("internal", "`reenter`"),
    ("onEntry", "`entry`"),
    ("onExit", "`exit`"),
    ("activities", "`invoke`"),
    ("parallel", "`\"type\": \"parallel\"`"),
];

struct Importer<'a> {
    model: Model,
    diagnostics: &'a mut Diagnostics,
    /// By the index of the state.
    nodes: Vec<Node<'a>>,
    indices_by_id: BTreeMap<String, usize>,
    /// The default of a history state under the root, by its key. Such history is never recorded.
    root_history: BTreeMap<&'a str, &'a Value>,
}

/// What the model does not hold of a state.
struct Node<'a> {
    config: &'a Value,
    id: String,
    children: BTreeMap<&'a str, usize>,
}

pub(in crate::file) fn import_xstate(
    machine: &Value,
    diagnostics: &mut Diagnostics,
) -> Option<Value> {
    if machine.get("states").is_none() {
        diagnostics
            .errors
            .add(machine.at, "expected an XState machine or a chart: an object with `states`");
        return None;
    }
    let mut importer = Importer {
        model: Model::default(),
        diagnostics,
        nodes: Vec::new(),
        indices_by_id: BTreeMap::new(),
        root_history: BTreeMap::new(),
    };
    // References can point forwards, so all states are declared first.
    importer.declare_states(machine)?;
    (0..importer.nodes.len()).for_each(|state| importer.read_state(state));
    importer.lower_domains();
    importer.lower_timers();
    importer.lower_eventless_loops();
    importer.lower_priorities();
    importer.lower_root_completion();
    let mut model = importer.model;
    model.lower_done_events(Completion::Ancestors);
    model.into_tree(&mut diagnostics.errors)
}

impl Importer<'_> {
    fn report(&mut self, at: usize, message: impl Display) {
        self.diagnostics.errors.add(at, message);
    }

    /// Returns the entries of `object` in the order of JavaScript: array indices ascending, then as written.
    fn read_entries<'v>(
        &mut self,
        object: Option<&'v Value>,
        expected: &str,
    ) -> Vec<(&'v str, &'v Value)> {
        let entries =
            object.map_or_default(|object| self.diagnostics.errors.entries(object, expected));
        let mut entries = Vec::from_iter(entries.iter().map(|(key, value)| (key.as_str(), value)));
        let mut keys = BTreeSet::new();
        for (key, value) in entries.iter().filter(|(key, _)| !keys.insert(*key)) {
            self.report(value.at, format_args!("`{key}` is given twice; keep one"));
        }
        entries.sort_by_key(|&(key, _)| {
            let is_canonical = key == "0" || !key.starts_with(['0', '+']);
            key.parse().ok().filter(|_| is_canonical).unwrap_or(u32::MAX)
        });
        entries
    }

    /// Reports the keys of `object` that are not in `known`. XState ignores them, so most are only warnings.
    fn check_keys(&mut self, object: &Value, expected: &str, known: &[&str]) {
        for (key, value) in self.read_entries(Some(object), expected) {
            if let Some((_, replacement)) = VERSION_4_KEYS.iter().find(|(old, _)| *old == key) {
                self.report(
                    value.at,
                    format_args!("`{key}` is from XState 4 or earlier; write {replacement}"),
                );
            } else if !known.contains(&key) {
                let suggestion = closest(key, known.iter().copied());
                let message =
                    format_args!("XState ignores the key `{key}`{}", DidYouMean(&suggestion));
                self.diagnostics.warnings.add(value.at, message);
            }
        }
    }

    /// The string under `key`. An empty one counts as absent, as it does in XState.
    fn read_text<'v>(&mut self, object: &'v Value, key: &str) -> Option<&'v str> {
        let value = object.get(key)?;
        if !matches!(value.data, Data::Text(_)) {
            self.diagnostics.errors.expected(format_args!("a string as `{key}`"), value);
        }
        value.as_text().filter(|text| !text.is_empty())
    }
}
