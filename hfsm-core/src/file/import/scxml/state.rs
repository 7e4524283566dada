//! Reads states, defaults and transitions.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::document::{get_attribute, get_position};
use super::{Element, Importer};
use crate::file::import::model::{ROOT, State, Transition, Trigger};
use crate::{Flaw, Kind, MAX_DEPTH, MAX_STATES, Mistake};

const STATE_ELEMENTS: [&str; 4] = ["state", "parallel", "final", "history"];
const XINCLUDE_NAMESPACE: &str = "http://www.w3.org/2001/XInclude";

impl<'a> Importer<'a> {
    /// Adds all states to the model, and returns their elements by index.
    pub(super) fn declare_states(&mut self, root: Element<'a>) -> Option<Vec<Element<'a>>> {
        let (mut elements, mut stack) = (Vec::new(), vec![(root, None, 0)]);
        while let Some((element, parent, depth)) = stack.pop() {
            let at = get_position(element);
            if depth > MAX_DEPTH {
                self.report(at, Flaw::TooDeep);
                return None;
            }
            let id = get_attribute(element, "id").filter(|_| parent.is_some());
            if let Some((id, at)) = id
                && self.state_indices.insert(id, elements.len()).is_some()
            {
                self.report(at, format_args!("two states have the id `{id}`; rename one"));
            }
            let name = id.map_or_else(|| format!("_state{}", elements.len()), |(id, _)| id.into());
            let (kind, done_event) = (self.read_kind(element), format!("done.state.{name}"));
            let index = self.model.add_state(State {
                name,
                at,
                parent,
                kind,
                done_event,
                ..State::default()
            });
            elements.push(element);
            let children = element.children().rev().filter(|&child| self.is_state(child));
            stack.extend(children.map(|child| (child, Some(index), depth + 1)));
        }
        let count = elements.len() - 1;
        if count > MAX_STATES {
            self.report(get_position(root), Mistake::TooManyStates { count });
            return None;
        }
        Some(elements)
    }

    fn is_state(&self, element: Element<'a>) -> bool {
        self.get_scxml_name(element).is_some_and(|name| STATE_ELEMENTS.contains(&name))
    }

    fn read_kind(&mut self, element: Element<'a>) -> Kind {
        match (element.tag_name().name(), get_attribute(element, "type")) {
            ("parallel", _) if element.children().any(|child| self.is_state(child)) => {
                Kind::Parallel
            }
            ("final", _) => Kind::Final,
            ("history", None | Some(("shallow", _))) => Kind::ShallowHistory,
            ("history", Some(("deep", _))) => Kind::DeepHistory,
            ("history", Some((other, at))) => {
                self.report(
                    at,
                    format_args!("expected the type `shallow` or `deep`, found `{other}`"),
                );
                Kind::ShallowHistory
            }
            _ => Kind::Plain,
        }
    }

    pub(super) fn read_state(&mut self, index: usize, element: Element<'a>) {
        let is_history = self.model.states[index].kind.is_history();
        let attributes: &[_] = match element.tag_name().name() {
            "scxml" => {
                &["initial", "name", "version", "datamodel", "binding", "id", "profile", "exmode"]
            }
            "state" => &["id", "initial", "name"],
            "history" => &["id", "type", "name"],
            _ => &["id", "name"],
        };
        self.check_attributes(element, attributes);
        if let Some((ids, at)) = get_attribute(element, "initial") {
            let targets = self.resolve_states(ids, at);
            self.model.states[index].start =
                Some(Transition { at, targets, ..Transition::default() });
        }

        let (mut entry_actions, mut exit_actions) = (Vec::new(), Vec::new());
        // These follow all `<onentry>` and `<onexit>` elements, wherever they are written.
        let (mut late_entry_actions, mut late_exit_actions) = (Vec::new(), Vec::new());
        for child in element.children().filter(Element::is_element) {
            match self.get_scxml_name(child) {
                Some("onentry") => entry_actions.extend(self.read_block(child)),
                Some("onexit") => exit_actions.extend(self.read_block(child)),
                Some("script") if index == ROOT => entry_actions.extend(self.read_script(child)),
                Some("transition") if is_history => self.read_default(index, child),
                Some("transition") => {
                    let transition = self.read_transition(index, child);
                    self.model.states[index].transitions.push(transition);
                }
                Some("initial") => self.read_initial(index, child),
                Some("invoke") => {
                    let (start, stop) = self.read_invoke(index, child, late_entry_actions.len());
                    late_entry_actions.push(start);
                    late_exit_actions.push(stop);
                }
                Some("donedata") => {
                    late_entry_actions.push(self.create_element_call("donedata", child))
                }
                // The variables belong to the expressions, which the program's hooks replace.
                Some("datamodel") => {}
                Some(name) if STATE_ELEMENTS.contains(&name) => {}
                Some(_) => self.report_misplaced(child),
                None if child.tag_name().namespace() == Some(XINCLUDE_NAMESPACE) => {
                    self.report(
                        get_position(child),
                        "XInclude is not supported; paste the included states here",
                    );
                }
                // Outside executable content, other namespaces hold metadata.
                None => {}
            }
        }
        let state = &mut self.model.states[index];
        state.entry_actions = entry_actions.into_iter().chain(late_entry_actions).collect();
        state.exit_actions = exit_actions.into_iter().chain(late_exit_actions).collect();
    }

    fn read_initial(&mut self, state: usize, initial: Element<'a>) {
        for child in initial.children() {
            match self.get_scxml_name(child) {
                Some("transition") => self.read_default(state, child),
                Some(_) => self.report_misplaced(child),
                None => {}
            }
        }
    }

    /// Reads the `<transition>` of an `<initial>` or a `<history>`. Qt Creator gives it an `event` as a
    /// caption, which has no effect.
    fn read_default(&mut self, state: usize, element: Element<'a>) {
        let transition = self.read_transition(state, element);
        if !transition.guards.is_empty() {
            self.report(transition.at, "a default transition cannot have a `cond`; remove it");
        } else if get_attribute(element, "target").is_none() {
            self.report(transition.at, "a default transition needs a `target`; add one");
        } else if self.model.states[state].start.replace(transition).is_some() {
            self.report(get_position(element), Flaw::TwoDefaults);
        }
    }

    fn read_transition(&mut self, source: usize, element: Element<'a>) -> Transition {
        self.check_attributes(element, &["event", "cond", "target", "type"]);
        let targets = get_attribute(element, "target")
            .map_or_default(|(ids, at)| self.resolve_states(ids, at));
        let is_internal = match get_attribute(element, "type") {
            None | Some(("external", _)) => false,
            Some(("internal", _)) => {
                !self.model.is_parallel(source)
                    && targets.iter().all(|&target| self.model.is_descendant(target, source))
            }
            Some((other, at)) => {
                self.report(
                    at,
                    format_args!("expected the type `internal` or `external`, found `{other}`"),
                );
                false
            }
        };
        let mut transition = Transition {
            at: get_position(element),
            guards: get_attribute(element, "cond")
                .map_or_default(|(text, at)| self.read_condition(text, at)),
            targets,
            is_external: !is_internal,
            actions: self.read_block(element),
            ..Transition::default()
        };
        if let Some((descriptors, _)) = get_attribute(element, "event") {
            let descriptors = Vec::from_iter(descriptors.split_whitespace());
            transition.trigger =
                Trigger::Events(descriptors.iter().copied().map(to_pattern).collect());
            transition.set_label(&descriptors.join(" or "));
        }
        transition
    }

    fn resolve_states(&mut self, ids: &str, at: usize) -> Vec<usize> {
        let resolve = |id| {
            let index = self.state_indices.get(id).copied();
            if index.is_none() {
                let message = format_args!("no state has the id `{id}`");
                self.diagnostics.errors.add_unknown_name(
                    at,
                    message,
                    id,
                    self.state_indices.keys().copied(),
                );
            }
            index
        };
        ids.split_whitespace().filter_map(resolve).collect()
    }
}

/// An event descriptor is a prefix of whole tokens, so `a`, `a.` and `a.*` are all the pattern `a.*`.
fn to_pattern(descriptor: &str) -> String {
    match descriptor.strip_suffix(".*").or(descriptor.strip_suffix('.')).unwrap_or(descriptor) {
        "" | "*" => "*".into(),
        prefix => format!("{prefix}.*"),
    }
}
