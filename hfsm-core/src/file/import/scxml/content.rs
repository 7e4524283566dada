//! Reads executable content and `<invoke>` as actions.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::condition::parse_string_literal;
use super::document::{
    collapse_whitespace, get_attribute, get_position, get_text, is_editor_element,
};
use super::{Element, Importer};
use crate::file::builtin::{IF, LOG, RAISE};
use crate::file::value::{Data, Value};

const MAX_IF_NESTING: usize = 32;

impl<'a> Importer<'a> {
    pub(super) fn read_block(&mut self, block: Element<'a>) -> Vec<Value> {
        block.children().flat_map(|node| self.read_node(node, 0)).collect()
    }

    /// `depth` is the number of `<if>` elements around `node`.
    fn read_node(&mut self, node: Element<'a>, depth: usize) -> Vec<Value> {
        let at = get_position(node);
        let action = match self.get_scxml_name(node) {
            Some("raise") => {
                self.check_attributes(node, &["event"]);
                let event = self.require_attribute(node, "event");
                event.map(|(event, at)| Value::new_call(RAISE, Value::new_text(at, event)))
            }
            Some("send") => return self.read_send(node),
            Some("cancel") => return self.read_cancel(node),
            Some("if") if depth < MAX_IF_NESTING => Some(self.read_if(node, depth + 1)),
            Some("if") => {
                self.report(
                    at,
                    format_args!("`<if>` is nested more than {MAX_IF_NESTING} deep; flatten it"),
                );
                None
            }
            Some("log") => Some(read_log(node)),
            Some("script") => self.read_script(node),
            Some("assign") => self.require_attribute(node, "location").map(|(location, _)| {
                let value = get_attribute(node, "expr")
                    .map_or_else(|| get_source(node), |(text, _)| text.into());
                Value::new_text(at, collapse_whitespace(&format!("{location} = {value}")))
            }),
            Some("foreach") => {
                self.report(
                    at,
                    "`<foreach>` needs a data model; replace it with a `<script>`, which is a hook",
                );
                None
            }
            Some(_) => {
                self.report_misplaced(node);
                None
            }
            None if node.is_element() && !is_editor_element(node) => {
                Some(self.create_element_call(node.tag_name().name(), node))
            }
            // Some interpreters take the names of actions as bare text.
            None if node.is_text() => {
                create_text_call(at, collapse_whitespace(node.text().unwrap_or_default()))
            }
            None => None,
        };
        Vec::from_iter(action)
    }

    pub(super) fn read_script(&mut self, script: Element<'a>) -> Option<Value> {
        let text =
            get_attribute(script, "src").map_or_else(|| get_text(script), |(src, _)| src.into());
        create_text_call(get_position(script), text)
    }

    fn read_if(&mut self, element: Element<'a>, depth: usize) -> Value {
        let at = get_position(element);
        let mut branches = vec![(self.read_branch_condition(element), Vec::new())];
        for node in element.children() {
            match self.get_scxml_name(node) {
                Some("elseif") => branches.push((self.read_branch_condition(node), Vec::new())),
                Some("else") => branches.push((Vec::new(), Vec::new())),
                _ => {
                    let actions = self.read_node(node, depth);
                    branches.last_mut().expect("`branches` begins with one").1.extend(actions);
                    continue;
                }
            }
            if let Some(inner) =
                node.children().find(|&inner| inner.is_element() && !is_editor_element(inner))
            {
                self.report_misplaced(inner);
            }
        }
        let branches = branches.into_iter().map(|(conditions, actions)| {
            let entries = [("when", conditions), ("action", actions)].into_iter();
            let entries = entries.filter(|(_, calls)| !calls.is_empty());
            Value::new_table(at, entries.map(|(key, calls)| (key, Value::new_list(at, calls))))
        });
        Value::new_call(IF, Value::new_list(at, branches.collect()))
    }

    fn read_branch_condition(&mut self, element: Element<'a>) -> Vec<Value> {
        self.require_attribute(element, "cond")
            .map_or_default(|(text, at)| self.read_condition(text, at))
    }

    /// Returns the actions that start and stop the `ordinal`-th service of `state`.
    pub(super) fn read_invoke(
        &mut self,
        state: usize,
        invoke: Element<'a>,
        ordinal: usize,
    ) -> (Value, Value) {
        if let Some(("true", at)) = get_attribute(invoke, "autoforward") {
            self.report(
                at,
                "`autoforward` is not supported; forward events to the service in the program",
            );
        }
        for child in invoke.children() {
            if self.get_scxml_name(child) == Some("finalize") && !self.read_block(child).is_empty()
            {
                let help = "move its content to the transitions on the service's events";
                self.report(
                    get_position(child),
                    format_args!("`<finalize>` is not supported; {help}"),
                );
            }
        }
        let at = get_position(invoke);
        let id = match get_attribute(invoke, "id") {
            Some((id, _)) => id.into(),
            None => {
                format!("{}.{ordinal}", self.model.copy_text(at, &self.model.states[state].name))
            }
        };
        let start = self.create_element_call(&format!("start {id}"), invoke);
        (start, Value::new_text(at, format!("stop {id}")))
    }

    /// Calls the hook `name` with a table of the attributes of `element`, its `<param>`s as `params`, and
    /// the source of its other content as `content`.
    pub(super) fn create_element_call(&self, name: &str, element: Element<'a>) -> Value {
        let at = get_position(element);
        let create_text = |text| Value::new_text(at, collapse_whitespace(text));
        let mut entries = Vec::from_iter(
            (element.attributes())
                .filter(|attribute| attribute.namespace().is_none())
                .map(|attribute| (attribute.name(), create_text(attribute.value()))),
        );
        let (mut params, mut content) = (Vec::new(), String::new());
        for child in
            element.children().filter(|&child| !is_editor_element(child) && !child.is_comment())
        {
            if self.get_scxml_name(child) == Some("param") {
                let value = get_attribute(child, "expr").or(get_attribute(child, "location"));
                let key = get_attribute(child, "name").unwrap_or_default().0;
                params.push((key, create_text(value.unwrap_or_default().0)));
            } else {
                content.push_str(get_node_source(child));
            }
        }
        if !params.is_empty() {
            entries.push(("params", Value::new_table(at, params)));
        }
        if !content.trim().is_empty() {
            entries.push(("content", create_text(&content)));
        }
        match Value::new_table(at, entries) {
            Value { data: Data::Table(entries), .. } if entries.is_empty() => {
                Value::new_text(at, name)
            }
            parameter => Value::new_call(name, parameter),
        }
    }

    pub(super) fn require_attribute(
        &mut self,
        element: Element<'a>,
        name: &str,
    ) -> Option<(&'a str, usize)> {
        let attribute = get_attribute(element, name);
        if attribute.is_none() {
            let tag = element.tag_name().name();
            self.report(
                get_position(element),
                format_args!("`<{tag}>` needs the attribute `{name}`; add it"),
            );
        }
        attribute
    }
}

/// The call of the hook whose name is `text`, unless `text` is empty.
fn create_text_call(at: usize, text: String) -> Option<Value> {
    (!text.is_empty()).then(|| Value::new_text(at, text))
}

fn read_log(log: Element<'_>) -> Value {
    let label = get_attribute(log, "label").map(|(label, _)| label);
    let expression =
        get_attribute(log, "expr").map(|(text, _)| parse_string_literal(text).unwrap_or(text));
    let text = Vec::from_iter(label.into_iter().chain(expression)).join(": ");
    Value::new_call(LOG, Value::new_text(get_position(log), text))
}

/// The text and the markup inside `element`.
fn get_source(element: Element<'_>) -> String {
    element.children().filter(|child| !child.is_comment()).map(get_node_source).collect()
}

fn get_node_source(node: Element<'_>) -> &str {
    node.text()
        .filter(|_| node.is_text())
        .unwrap_or_else(|| &node.document().input_text()[node.range()])
}
