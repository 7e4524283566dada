//! Reads state nodes.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cmp::Reverse;

use super::{Importer, Node};
use crate::file::event::is_wildcard;
use crate::file::import::model::{ROOT, State, Transition, Trigger};
use crate::file::value::{Data, Value};
use crate::{Kind, MAX_STATES, Mistake};

const STATE_KEYS: &[&str] = &[
    "id",
    "type",
    "initial",
    "states",
    "history",
    "target",
    "on",
    "always",
    "after",
    "onDone",
    "entry",
    "exit",
    "invoke",
    "route",
    // These describe the machine or its data, and affect no transition.
    "context",
    "description",
    "meta",
    "output",
    "tags",
    "types",
    "schemas",
    "version",
    "$schema",
];
const INVOKE_KEYS: &[&str] =
    &["src", "id", "input", "systemId", "onDone", "onError", "onSnapshot", "description", "meta"];

/// Bounds dotted names and ids, each of which repeats the keys of all ancestors.
const MAX_NAME_BYTES: usize = 4096;

impl<'a> Importer<'a> {
    pub(super) fn declare_states(&mut self, machine: &'a Value) -> Option<()> {
        let machine_id = self.read_text(machine, "id").unwrap_or("(machine)");
        let mut stack = vec![("", machine, None::<usize>)];
        while let Some((key, config, parent)) = stack.pop() {
            self.check_keys(config, "a state: an object", STATE_KEYS);
            let children =
                self.read_entries(config.get("states"), "an object with a key for each state");
            let kind = self.read_kind(config, !children.is_empty());
            if kind.is_history() && parent == Some(ROOT) {
                self.root_history.insert(key, config);
                continue;
            }
            let name = match parent {
                None | Some(ROOT) => String::from(key),
                Some(parent) => format!("{}.{key}", self.model.states[parent].name),
            };
            if machine_id.len() + name.len() > MAX_NAME_BYTES {
                let message = format_args!(
                    "the path of this state has over {MAX_NAME_BYTES} bytes; shorten its keys"
                );
                self.report(config.at, message);
                return None;
            } else if self.nodes.len() > MAX_STATES {
                self.report(
                    config.at,
                    Mistake::TooManyStates { count: self.nodes.len() + stack.len() },
                );
                return None;
            }
            let id = match (parent, self.read_text(config, "id")) {
                (None, _) => machine_id.into(),
                (_, Some(id)) => id.into(),
                (_, None) => format!("{machine_id}.{name}"),
            };
            let done_event = format!("xstate.done.state.{id}");
            let index = self.model.add_state(State {
                name,
                at: config.at,
                parent,
                kind,
                done_event,
                ..State::default()
            });
            if let Some(parent) = parent {
                self.nodes[parent].children.insert(key, index);
            }
            // XState resolves a repeated id to its last state.
            self.indices_by_id.insert(id.clone(), index);
            self.nodes.push(Node { config, id, children: BTreeMap::new() });
            stack.extend(children.into_iter().rev().map(|(key, child)| (key, child, Some(index))));
        }
        Some(())
    }

    fn read_kind(&mut self, config: &Value, has_children: bool) -> Kind {
        let history = config.get("history").filter(|history| history.data != Data::Bool(false));
        let implied = if history.is_some() && !has_children { "history" } else { "compound" };
        match self.read_text(config, "type").unwrap_or(implied) {
            "history" if history.and_then(Value::as_text) == Some("deep") => Kind::DeepHistory,
            "history" => Kind::ShallowHistory,
            "parallel" if has_children => Kind::Parallel,
            "final" => Kind::Final,
            "compound" | "parallel" => Kind::Plain,
            "atomic" if !has_children => Kind::Plain,
            other => {
                let at = config.get("type").unwrap_or(config).at;
                let help = "use `compound`, `parallel`, `final` or `history`, or remove it";
                self.report(at, format_args!("this state cannot have the type `{other}`; {help}"));
                Kind::Plain
            }
        }
    }

    pub(super) fn read_state(&mut self, state: usize) {
        let config = self.nodes[state].config;
        if let Some(route) = config.get("route") {
            self.report(route.at, "`route` is not supported; add a transition to this state");
        }
        self.model.states[state].start = self.read_default(state);
        self.model.states[state].entry_actions = self.read_actions(config.get("entry"));
        self.model.states[state].exit_actions = self.read_actions(config.get("exit"));

        // `onDone` and an invocation's handlers replace an entry of `on` with the same event.
        let mut handlers = Vec::from_iter(
            config
                .get("onDone")
                .map(|on_done| (self.model.states[state].done_event.clone(), on_done)),
        );
        for (ordinal, invoke) in
            config.get("invoke").map_or_default(Value::items).iter().enumerate()
        {
            handlers.extend(self.read_invoke(state, invoke, ordinal));
        }
        let replaced = BTreeMap::from_iter(handlers.iter().cloned());
        for (event, value) in
            self.read_entries(config.get("on"), "an object with a key for each event")
        {
            if event.is_empty() {
                self.report(value.at, "the empty event is from XState 4; write `always`");
            } else if !replaced.contains_key(event) {
                handlers.push((event.into(), value));
            }
        }
        // XState tries exact names first, and then wildcards from the longest to the shortest.
        handlers.sort_by_key(|(event, _)| is_wildcard(event).then_some(Reverse(event.len())));
        for (event, value) in handlers {
            self.add_transitions(state, &Trigger::Events(vec![event]), value);
        }
        if let Some(always) = config.get("always") {
            self.add_transitions(state, &Trigger::Always, always);
        }
        for (delay, value) in
            self.read_entries(config.get("after"), "an object with a key for each delay")
        {
            if let Some(trigger) = self.read_timeout(delay, value.at) {
                self.add_transitions(state, &trigger, value);
            }
        }
    }

    fn read_default(&mut self, state: usize) -> Option<Transition> {
        let State { kind, parent, ref children, .. } = self.model.states[state];
        let config = self.nodes[state].config;
        if let (true, Some(parent)) = (kind.is_history(), parent) {
            let target = config.get("target")?;
            let targets =
                self.resolve_targets(target, |this, path| this.resolve_path(parent, path));
            return (!targets.is_empty()).then(|| Transition {
                at: target.at,
                targets,
                ..Transition::default()
            });
        } else if kind != Kind::Plain || children.is_empty() {
            return None;
        }
        let Some(initial) = config.get("initial") else {
            self.report(
                config.at,
                "this state has `states` but no `initial`, which XState requires; add it",
            );
            return None;
        };
        let key = initial.get("target").unwrap_or(initial);
        let targets = self.resolve_targets(key, |this, key| this.resolve_child(state, key));
        if key.items().len() != 1 || key.as_text() == Some("") {
            self.diagnostics.errors.expected("the key of a child as `initial`", key);
        }
        let actions = self.read_actions(initial.get("actions"));
        Some(Transition { at: initial.at, targets, actions, ..Transition::default() })
    }

    /// Adds the actions that start and stop the actor. Returns its events with their transitions.
    fn read_invoke(
        &mut self,
        state: usize,
        invoke: &'a Value,
        ordinal: usize,
    ) -> Vec<(String, &'a Value)> {
        self.check_keys(invoke, "an invocation: an object with `src`", INVOKE_KEYS);
        let Some(src) = self.read_text(invoke, "src") else {
            self.report(invoke.at, "this invocation has no `src`; add the name of its actor");
            return Vec::new();
        };
        if !self.model.try_charge(self.nodes[state].id.len() * 4) {
            return Vec::new();
        }
        let id = match self.read_text(invoke, "id") {
            Some(id) => id.into(),
            None => format!("{ordinal}.{}", self.nodes[state].id),
        };
        let create_call = |verb, input: Option<&Value>| {
            let entries = [("id", Value::new_text(invoke.at, &id))].into_iter();
            let parameter = Value::new_table(
                invoke.at,
                entries.chain(input.map(|input| ("input", input.clone()))),
            );
            Value::new_call(&format!("{verb} {src}"), parameter)
        };
        // Stately writes an empty `input` for an actor that has none.
        let input = invoke.get("input").filter(|input| input.data != Data::Table(Vec::new()));
        let input = input.filter(|input| self.check_nesting(input));
        self.model.states[state].entry_actions.push(create_call("start", input));
        self.model.states[state].exit_actions.push(create_call("stop", None));
        [("onDone", "done.actor"), ("onError", "error.actor"), ("onSnapshot", "snapshot")]
            .into_iter()
            .filter_map(|(key, prefix)| Some((format!("xstate.{prefix}.{id}"), invoke.get(key)?)))
            .collect()
    }
}
