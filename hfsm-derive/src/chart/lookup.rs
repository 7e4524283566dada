//! Resolves each mention of a state, and gives the states of sub-charts their full names.

use std::collections::HashMap;

use syn::{Error, Ident, Result};

use super::ast::{Chart, Link, State, Trigger};
use crate::input::{Errors, text, unknown};

/// For each short name, the index of its state in each scope that has one.
type Namesakes = HashMap<String, HashMap<usize, usize>>;

/// A state keeps its short name unless another scope has it too.
pub fn resolve_links(chart: &mut Chart, errors: &mut Errors) {
    let mut namesakes = Namesakes::new();
    for (index, state) in chart.states.iter().enumerate().skip(1) {
        namesakes.entry(text(&state.name)).or_default().insert(state.scope, index);
    }
    for index in 1..chart.states.len() {
        let State { name, scope, .. } = &chart.states[index];
        if *scope > 0 && namesakes[&text(name)].len() > 1 {
            let prefix = format!("{}.", chart.states[*scope].full_name);
            let state = &mut chart.states[index];
            state.full_name.insert_str(0, &prefix);
            for name in &mut state.former_names {
                *name = syn::LitStr::new(&format!("{prefix}{}", name.value()), name.span());
            }
            state.is_qualified = true;
        }
    }

    for index in 0..chart.states.len() {
        let lookup = Lookup { chart, namesakes: &namesakes };
        let state = &chart.states[index];
        let mut results =
            Vec::from_iter(state.parent.iter().map(|link| lookup.resolve(link.scope, link)));
        for edge in &state.edges {
            let is_default = matches!(edge.trigger, Trigger::Default);
            results.extend(
                edge.targets.iter().map(|link| lookup.resolve_from(index, link, is_default)),
            );
            if let Trigger::Done(Some(link)) = &edge.trigger {
                results.push(lookup.resolve_from(index, link, true));
            }
        }
        for (link, result) in chart.states[index].links().zip(results) {
            link.id = errors.keep(result).unwrap_or(0) as u16;
        }
    }
}

struct Lookup<'a> {
    chart: &'a Chart,
    namesakes: &'a Namesakes,
}

impl Lookup<'_> {
    /// A state that nests a sub-chart also sees the names inside it: first if the link `is_inward`.
    fn resolve_from(&self, source: usize, link: &Link, is_inward: bool) -> Result<usize> {
        if is_inward {
            return self.resolve(source, link);
        }
        self.resolve(link.scope, link).or_else(|_| self.resolve(source, link))
    }

    fn resolve(&self, scope: usize, link: &Link) -> Result<usize> {
        if link.is_resolved {
            return Ok(link.id.into());
        }
        if let Some(owner) = &link.owner {
            if *owner != self.chart.name {
                let message = format!(
                    "expected a variant of `{}`, but this is one of `{owner}`",
                    self.chart.name
                );
                return Err(Error::new_spanned(owner, message));
            }
            return self.resolve(0, &Link { owner: None, ..link.clone() });
        }
        let first = self.resolve_short_name(scope, &link.name)?;
        link.inner_names.iter().try_fold(first, |outer, name| {
            let index = self.namesakes.get(&text(name)).and_then(|scopes| scopes.get(&outer));
            let what =
                format!("a state of a sub-chart at `{}`", self.chart.states[outer].full_name);
            index.copied().ok_or_else(|| self.describe_unknown(name, &what))
        })
    }

    /// Searches `scope` and those around it, and then all others.
    fn resolve_short_name(&self, scope: usize, name: &Ident) -> Result<usize> {
        let states = &self.chart.states;
        let Some(namesakes) = self.namesakes.get(&text(name)) else {
            return Err(self.describe_unknown(name, &format!("a variant of `{}`", self.chart.name)));
        };
        let mut scopes =
            std::iter::successors(Some(scope), |&scope| (scope > 0).then(|| states[scope].scope));
        let first = *namesakes.values().min().expect("a name is listed with its state");
        match scopes.find_map(|scope| namesakes.get(&scope)) {
            Some(&index) => Ok(index),
            None if namesakes.len() == 1 => Ok(first),
            None => {
                let example = &states[first].full_name;
                let message = format!(
                    "several sub-charts have `{name}`; write its path, such as `{example}`"
                );
                Err(Error::new_spanned(name, message))
            }
        }
    }

    fn describe_unknown(&self, name: &Ident, what: &str) -> Error {
        let typed = text(name);
        let others = self.namesakes.keys().map(String::as_str).filter(|&known| known != typed);
        unknown(name, what, others, "add it, or correct the name")
    }
}
