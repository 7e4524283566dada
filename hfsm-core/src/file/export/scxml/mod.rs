//! Writes a chart file as SCXML. What SCXML lacks, or would run differently, is an error.

mod content;
mod transition;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use crate::file::names::StateNames;
use crate::file::report::Report;
use crate::file::value::{NOTHING, Value};
use crate::file::{ChartFile, FileError, HookKind};
use crate::{Kind, Name, Outline, StateId};

/// The id of the state that takes the root's edges or regions, which `<scxml>` cannot have.
const ROOT_ID: &str = "_root";

impl ChartFile {
    /// Validates the file as [`outline`](Self::outline) does, and writes it as an SCXML document for a
    /// visual editor. Hooks become the text of `cond` and `<script>`.
    ///
    /// What SCXML cannot express, such as a `when` edge or a push, is an error.
    pub fn to_scxml(&self) -> Result<String, FileError> {
        let outline = self.outline()?;
        let mut states = self.list_states().into_iter();
        let key = states.find_map(|(_, table)| {
            ["include", "steps"].into_iter().find_map(|key| Some((key, table.get(key)?)))
        });
        if let Some((key, value)) =
            key.or(self.tree.get("parameters").map(|value| ("parameters", value)))
        {
            return Err(self.create_error(value.at, format_args!("SCXML cannot express `{key}`")));
        }
        let mut tables =
            alloc::vec![self.tree.get("root").unwrap_or(&NOTHING); outline.states().len()];
        let mut state_names = StateNames::default();
        for (name, table) in self.list_states() {
            tables[outline.find(name).expect("the outline has each declared state").index()] =
                table;
            state_names.insert(&Name::copied(name));
        }
        let events = self
            .hooks()
            .into_iter()
            .filter(|(kind, _)| *kind == HookKind::Event)
            .map(|(_, name)| name);
        let done_events = (outline.states().filter(|&state| outline.kind(state) == Kind::Final))
            .filter_map(|state| outline.parent(state).filter(|&parent| parent != StateId::ROOT))
            .map(|parent| format!("done.state.{}", outline.name(parent)));
        let mut writer = Writer {
            outline: &outline,
            tables,
            state_names,
            events: events.collect(),
            done_events: done_events.collect(),
            text: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".into(),
            open_elements: Vec::new(),
            report: Report::default(),
        };
        writer.write_document(self.tree.get("start"));
        if writer.report.count() > 0 { Err(self.error(writer.report)) } else { Ok(writer.text) }
    }
}

struct Writer<'a> {
    outline: &'a Outline,
    /// By the index of the state.
    tables: Vec<&'a Value>,
    state_names: StateNames,
    /// The events and wildcards that the file names.
    events: BTreeSet<String>,
    /// The events that SCXML raises when a final state is entered.
    done_events: BTreeSet<String>,
    text: String,
    open_elements: Vec<&'static str>,
    report: Report,
}

impl Writer<'_> {
    fn write_document(&mut self, start: Option<&Value>) {
        let (outline, root) = (self.outline, self.tables[0]);
        if let Some(actions) = root.get("on").or(start.and_then(|start| start.get("action"))) {
            self.refuse(actions.at, "an action of the root");
        }
        self.check_state_keys(root);
        let is_parallel = outline.kind(StateId::ROOT) == Kind::Parallel;
        let first_child = Vec::from_iter(outline.children(StateId::ROOT).take(1));
        let defaults =
            Some(outline.defaults(StateId::ROOT)).filter(|defaults| !defaults.is_empty());
        let initial = self.format_ids(defaults.unwrap_or(&first_child));
        let namespace = "http://www.w3.org/2005/07/scxml";
        self.open(
            "scxml",
            &[
                ("xmlns", namespace),
                ("version", "1.0"),
                ("datamodel", "ecmascript"),
                ("initial", &initial),
            ],
        );

        let mut children = Vec::from_iter(outline.children(StateId::ROOT));
        if is_parallel || root.get("edges").is_some() {
            if outline.find(ROOT_ID).is_some() {
                self.refuse(
                    root.at,
                    format_args!("edges of the root beside a state named `{ROOT_ID}`"),
                );
            }
            self.open(if is_parallel { "parallel" } else { "state" }, &[("id", ROOT_ID)]);
            self.write_transitions(StateId::ROOT);
            // Only a final child of `<scxml>` ends the machine.
            for child in children.extract_if(.., |child| outline.kind(*child) != Kind::Final) {
                self.write_state(child);
            }
            self.close();
        }
        children.into_iter().for_each(|child| self.write_state(child));
        self.close();
    }

    fn write_state(&mut self, state: StateId) {
        let (outline, table) = (self.outline, self.tables[state.index()]);
        let (id, kind) = (outline.name(state).as_str(), outline.kind(state));
        if !is_token(id) || !id.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            self.refuse(table.at, format_args!("the id `{id}`, which is not an XML name"));
        }
        self.check_state_keys(table);
        match kind {
            Kind::Parallel => self.open("parallel", &[("id", id)]),
            Kind::Final => self.open("final", &[("id", id)]),
            Kind::ShallowHistory => self.open("history", &[("id", id), ("type", "shallow")]),
            Kind::DeepHistory => self.open("history", &[("id", id), ("type", "deep")]),
            Kind::Plain => self.open("state", &[("id", id)]),
        }
        match (table.get("start"), table.get("edges"), kind) {
            (_, Some(edges), Kind::Final) => self.refuse(edges.at, "an edge of a final state"),
            (Some(start), _, Kind::Parallel) => {
                self.refuse(start.at, "a default of a parallel state")
            }
            (Some(start), ..) => self.write_default(state, start),
            _ => {}
        }
        for (phase, actions) in table.get("on").map_or_default(Value::entries) {
            match phase.as_str() {
                "Enter" => self.write_block("onentry", actions),
                "Exit" => self.write_block("onexit", actions),
                _ => self.refuse(actions.at, format_args!("the phase `{phase}`")),
            }
        }
        self.write_transitions(state);
        outline.children(state).for_each(|child| self.write_state(child));
        self.close();
    }

    fn check_state_keys(&mut self, table: &Value) {
        let supported = ["name", "parent", "kind", "start", "on", "edges", "former_names"];
        for (key, value) in
            table.entries().iter().filter(|(key, _)| !supported.contains(&key.as_str()))
        {
            if table.get(key).is_some() {
                self.refuse(value.at, format_args!("`{key}`"));
            }
        }
    }

    fn write_default(&mut self, state: StateId, start: &Value) {
        let is_history = self.outline.kind(state).is_history();
        if !is_history {
            self.open("initial", &[]);
        }
        self.open("transition", &[("target", &self.format_ids(self.outline.defaults(state)))]);
        self.write_actions(start.get("action"));
        self.close();
        if !is_history {
            self.close();
        }
    }

    fn format_ids(&self, states: &[StateId]) -> String {
        Vec::from_iter(states.iter().map(|&state| self.outline.name(state).as_str())).join(" ")
    }

    fn refuse(&mut self, at: usize, what: impl Display) {
        self.report.add(at, format_args!("SCXML cannot express {what}"));
    }

    /// Begins the element `name`. Attributes with an empty value are left out.
    fn open(&mut self, name: &'static str, attributes: &[(&str, &str)]) {
        self.write_indentation();
        self.text.push_str(&format!("<{name}"));
        for (key, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
            self.text.push_str(&format!(" {key}=\"{}\"", escape(value)));
        }
        self.text.push_str(">\n");
        self.open_elements.push(name);
    }

    fn close(&mut self) {
        let name = self.open_elements.pop().expect("each `close` follows an `open`");
        let last_line = self.text.lines().next_back().unwrap_or_default().trim_start();
        let is_empty = !last_line.ends_with("/>") && !last_line.contains("</");
        if is_empty {
            self.text.insert(self.text.len() - ">\n".len(), '/');
        } else {
            self.write_indentation();
            self.text.push_str(&format!("</{name}>\n"));
        }
    }

    fn write_indentation(&mut self) {
        self.text.extend(self.open_elements.iter().map(|_| "  "));
    }
}

/// Returns `true` if `name` can be an item of the attributes `target` and `event`.
fn is_token(name: &str) -> bool {
    !name.is_empty()
        && name.chars().all(|character| character.is_alphanumeric() || "_-.:".contains(character))
}

/// Control characters become spaces, because XML forbids most of them.
fn escape(text: &str) -> String {
    (text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"))
        .replace(
            |character: char| {
                character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
            },
            " ",
        )
}
