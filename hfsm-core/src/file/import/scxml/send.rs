//! Reads `<send>` and `<cancel>`.
//!
//! SCXML cancels by send id, and the engine by event. So a send whose event is also sent under another id
//! gets its id as a last token, which every descriptor of the event still matches.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::condition::parse_string_literal;
use super::document::{collapse_whitespace, get_attribute, get_position, is_editor_element};
use super::{Element, Importer};
use crate::file::builtin::{CANCEL, RAISE, SEND};
use crate::file::value::Value;

const SEND_ATTRIBUTES: [&str; 12] = [
    "event",
    "eventexpr",
    "delay",
    "delayexpr",
    "id",
    "idlocation",
    "target",
    "targetexpr",
    "type",
    "typeexpr",
    "targettype",
    "namelist",
];
const SCXML_PROCESSORS: [&str; 2] = ["scxml", "http://www.w3.org/TR/scxml/#SCXMLEventProcessor"];

/// An attribute that can also be given as an expression, as `event` can by `eventexpr`.
#[derive(Clone, Copy, PartialEq)]
enum Operand<'a> {
    Absent,
    Constant(&'a str),
    Computed(&'a str),
}

fn read_operand<'a>(element: Element<'a>, name: &str) -> Operand<'a> {
    match (get_attribute(element, name), get_attribute(element, &format!("{name}expr"))) {
        (Some((constant, _)), _) => Operand::Constant(constant),
        (_, Some((text, _))) => {
            parse_string_literal(text).map_or(Operand::Computed(text), Operand::Constant)
        }
        (None, None) => Operand::Absent,
    }
}

enum Route<'a> {
    InternalQueue(&'a str),
    ExternalQueue(&'a str),
    /// The event or its receiver is up to the program.
    Hook,
}

fn compute_route(send: Element<'_>) -> Route<'_> {
    let is_scxml = |name| match read_operand(send, name) {
        Operand::Absent => true,
        Operand::Constant(processor) => SCXML_PROCESSORS.contains(&processor),
        Operand::Computed(_) => false,
    };
    match (read_operand(send, "event"), read_operand(send, "target")) {
        _ if !is_scxml("type") || !is_scxml("targettype") => Route::Hook,
        (Operand::Constant(event), Operand::Absent) => Route::ExternalQueue(event),
        (Operand::Constant(event), Operand::Constant("#_internal")) => Route::InternalQueue(event),
        _ => Route::Hook,
    }
}

/// The id of `send` if it has a delay. Without one, its event is delivered at once and cannot be cancelled.
fn get_cancellable_id(send: Element<'_>) -> Option<&str> {
    get_attribute(send, "id")
        .filter(|_| read_operand(send, "delay") != Operand::Absent)
        .map(|(id, _)| id)
}

/// Which events the document's `<send>` elements send under which ids.
#[derive(Default)]
pub(super) struct SendIds<'a> {
    events_by_id: BTreeMap<&'a str, BTreeSet<&'a str>>,
    ids_by_event: BTreeMap<&'a str, BTreeSet<Option<&'a str>>>,
    /// The ids of the sends that are hooks.
    hook_ids: BTreeSet<&'a str>,
    cancelled_ids: BTreeSet<&'a str>,
}

impl<'a> SendIds<'a> {
    pub fn collect(root: Element<'a>) -> Self {
        let mut ids = Self::default();
        for element in root.descendants() {
            match (element.tag_name().name(), get_cancellable_id(element)) {
                ("send", id) => match compute_route(element) {
                    Route::ExternalQueue(event) => {
                        ids.ids_by_event.entry(event).or_default().insert(id);
                        if let Some(id) = id {
                            ids.events_by_id.entry(id).or_default().insert(event);
                        }
                    }
                    _ => ids.hook_ids.extend(id),
                },
                ("cancel", _) if let Operand::Constant(id) = read_operand(element, "sendid") => {
                    ids.cancelled_ids.insert(id);
                }
                _ => {}
            }
        }
        ids
    }

    /// The name under which `event` is sent with `id`.
    fn get_sent_name(&self, event: &str, id: Option<&str>) -> String {
        let is_ambiguous = self.ids_by_event.get(event).is_some_and(|ids| ids.len() > 1);
        match id.filter(|id| is_ambiguous && self.cancelled_ids.contains(id)) {
            Some(id) => format!("{event}.#{id}"),
            None => event.into(),
        }
    }
}

impl<'a> Importer<'a> {
    pub(super) fn read_send(&mut self, send: Element<'a>) -> Vec<Value> {
        self.check_attributes(send, &SEND_ATTRIBUTES);
        let (at, delay) = (get_position(send), read_operand(send, "delay"));
        let action = match compute_route(send) {
            Route::Hook => return vec![self.create_element_call("send", send)],
            Route::InternalQueue(event) => {
                if delay != Operand::Absent {
                    self.report(
                        at,
                        "a `<send>` to `#_internal` cannot have a delay; remove one of the two",
                    );
                }
                Value::new_call(RAISE, Value::new_text(at, event))
            }
            Route::ExternalQueue(event) => {
                let event = Value::new_text(
                    at,
                    self.send_ids.get_sent_name(event, get_cancellable_id(send)),
                );
                let parameter = match self.read_delay(delay, at) {
                    Some(delay) => Value::new_table(at, [("event", event), delay]),
                    None => event,
                };
                Value::new_call(SEND, parameter)
            }
        };
        // An event is only a name, so the program evaluates the expressions of its data.
        let has_data =
            ["namelist", "idlocation"].iter().any(|name| get_attribute(send, name).is_some())
                || send.children().any(|child| child.is_element() && !is_editor_element(child));
        has_data
            .then(|| self.create_element_call("payload", send))
            .into_iter()
            .chain([action])
            .collect()
    }

    /// Returns the key of `@send` that holds `delay`, and its value.
    fn read_delay(&mut self, delay: Operand<'_>, at: usize) -> Option<(&'static str, Value)> {
        match delay {
            Operand::Absent => None,
            Operand::Computed(text) => {
                Some(("after_with", Value::new_text(at, collapse_whitespace(text))))
            }
            Operand::Constant(text) => {
                let delay = parse_seconds(text).and_then(|seconds| Value::new_delay(at, seconds));
                if delay.is_none() {
                    self.report(
                        at,
                        format_args!("expected a delay such as `250ms` or `1.5s`, found `{text}`"),
                    );
                }
                Some(("after", delay?))
            }
        }
    }

    pub(super) fn read_cancel(&mut self, cancel: Element<'a>) -> Vec<Value> {
        self.check_attributes(cancel, &["sendid", "sendidexpr"]);
        let at = get_position(cancel);
        let id = match read_operand(cancel, "sendid") {
            Operand::Constant(id) => id,
            Operand::Computed(_) => return vec![self.create_element_call("cancel", cancel)],
            Operand::Absent => {
                self.require_attribute(cancel, "sendid");
                return Vec::new();
            }
        };
        let events = self.send_ids.events_by_id.get(id).into_iter().flatten();
        let mut actions = Vec::from_iter(
            (events.take_while(|event| self.model.try_charge(event.len() + id.len()))).map(
                |event| {
                    Value::new_call(
                        CANCEL,
                        Value::new_text(at, self.send_ids.get_sent_name(event, Some(id))),
                    )
                },
            ),
        );
        if self.send_ids.hook_ids.contains(id) {
            actions.push(self.create_element_call("cancel", cancel));
        } else if actions.is_empty() {
            let message =
                format_args!("no delayed `<send>` has the id `{id}`, so this cancels nothing");
            self.diagnostics.warnings.add(at, message);
        }
        actions
    }
}

/// Parses the `Duration` type of SCXML's schema.
fn parse_seconds(text: &str) -> Option<f64> {
    let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0)];
    let (number, seconds) =
        units.iter().find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)))?;
    Some(number.trim().parse::<f64>().ok()? * seconds)
}
