//! Resolves targets: `sibling.child`, `.child` and `#id.child`.

use alloc::string::String;
use alloc::vec::Vec;

use super::Importer;
use crate::file::import::model::ROOT;
use crate::file::value::Value;

/// The key or id that a target names but the machine lacks.
pub(super) enum Unresolved {
    Id(String),
    Child { parent: usize, key: String },
    SiblingOfRoot,
}

impl Importer<'_> {
    /// Resolves the string or the list of strings `targets` with `resolve`, and reports those that fail.
    pub(super) fn resolve_targets(
        &mut self,
        targets: &Value,
        resolve: impl Fn(&Self, &str) -> Result<usize, Unresolved>,
    ) -> Vec<usize> {
        let mut states = Vec::new();
        for target in targets.items() {
            match target.as_text().filter(|text| !text.is_empty()).map(|text| resolve(self, text)) {
                Some(Ok(state)) => states.push(state),
                Some(Err(unresolved)) => self.report_unresolved(target, &unresolved),
                None if target.as_text().is_some() => {}
                None => self.diagnostics.errors.expected("the name of a state", target),
            }
        }
        states
    }

    fn report_unresolved(&mut self, target: &Value, unresolved: &Unresolved) {
        let errors = &mut self.diagnostics.errors;
        match unresolved {
            Unresolved::Id(id) => {
                let message = format_args!("no state has the id `{id}`");
                errors.add_unknown_name(
                    target.at,
                    message,
                    id,
                    self.indices_by_id.keys().map(String::as_str),
                );
            }
            Unresolved::Child { parent, key } => {
                let parent = &self.nodes[*parent];
                let message = format_args!("`{}` has no child `{key}`", parent.id);
                errors.add_unknown_name(target.at, message, key, parent.children.keys().copied());
            }
            Unresolved::SiblingOfRoot => {
                errors.add(
                    target.at,
                    format_args!("the machine has no sibling `{target}`; write `.{target}`"),
                );
            }
        }
    }

    pub(super) fn resolve_target(&self, source: usize, target: &str) -> Result<usize, Unresolved> {
        match (target.strip_prefix('.'), self.model.states[source].parent) {
            (Some(path), _) => self.resolve_path(source, path),
            (None, None) if !target.starts_with('#') => Err(Unresolved::SiblingOfRoot),
            (None, parent) => self.resolve_path(parent.unwrap_or(ROOT), target),
        }
    }

    /// Follows the keys of `path` from `start`, or from the state with the id that `path` begins with.
    pub(super) fn resolve_path(&self, start: usize, path: &str) -> Result<usize, Unresolved> {
        let mut keys = split_path(path).into_iter().take_while(|key| !key.is_empty());
        keys.try_fold(start, |state, key| match key.strip_prefix('#') {
            Some(id) => {
                self.indices_by_id.get(id).copied().ok_or_else(|| Unresolved::Id(id.into()))
            }
            None => self.resolve_child(state, &key),
        })
    }

    pub(super) fn resolve_child(&self, parent: usize, key: &str) -> Result<usize, Unresolved> {
        let get_child = |key: &str| self.nodes[parent].children.get(key).copied();
        let get_history_default = || {
            let history = self.root_history.get(key).filter(|_| parent == ROOT)?;
            get_child(history.get("target").or(self.nodes[ROOT].config.get("initial"))?.as_text()?)
        };
        get_child(key)
            .or_else(get_history_default)
            .ok_or_else(|| Unresolved::Child { parent, key: key.into() })
    }
}

/// Splits `path` at each dot that no backslash escapes.
fn split_path(path: &str) -> Vec<String> {
    let (mut keys, mut key, mut characters) = (Vec::new(), String::new(), path.chars());
    while let Some(character) = characters.next() {
        match character {
            '.' => keys.push(core::mem::take(&mut key)),
            '\\' => key.extend(characters.next()),
            _ => key.push(character),
        }
    }
    keys.push(key);
    keys
}
