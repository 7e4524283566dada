//! Parses the XML, and classifies its elements and attributes.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use roxmltree::{Document, Error, ParsingOptions};

use super::{Element, Importer};
use crate::file::report::{Report, advice};

const MAX_NODES: u32 = 2_000_000;
/// Per element. The parser compares each attribute with those before it.
const MAX_ATTRIBUTES: u32 = 256;
/// The parser copies the bindings in scope for each element that adds one.
const MAX_NAMESPACE_BINDINGS: u32 = 1_000_000;

/// Parts of the namespace URIs in which Qt Creator and the Visual SCXML Editor store layout.
const EDITOR_NAMESPACES: [&str; 3] = ["qt.io", "theqtcompany.com", "phrogz.net"];

pub(super) fn parse<'a>(text: &'a str, errors: &mut Report) -> Option<Document<'a>> {
    let options = ParsingOptions {
        allow_dtd: false,
        nodes_limit: MAX_NODES,
        attributes_limit: MAX_ATTRIBUTES,
        namespaces_limit: MAX_NAMESPACE_BINDINGS,
        ..ParsingOptions::default()
    };
    match Document::parse_with_options(text, options) {
        Ok(document) if document.root_element().tag_name().name() == "scxml" => {
            return Some(document);
        }
        Ok(document) => {
            let root = document.root_element();
            let name = root.tag_name().name();
            errors.add(get_position(root), format_args!("expected `<scxml>`, found `<{name}>`"));
        }
        Err(Error::DtdDetected) => errors.add(
            text.find("<!DOCTYPE").unwrap_or(0),
            "a DTD and its entities are not supported; remove the `<!DOCTYPE>`",
        ),
        Err(error @ Error::UnclosedRootNode) => {
            errors.add(text.len(), format_args!("invalid XML: {error}"))
        }
        Err(error) => errors.add(find_offset(text, &error), format_args!("invalid XML: {error}")),
    }
    None
}

/// Converts the row and column of `error` to a byte offset.
fn find_offset(text: &str, error: &Error) -> usize {
    let (row, column) = (error.pos().row as usize, error.pos().col as usize);
    let line_start: usize = text.split_inclusive('\n').take(row - 1).map(str::len).sum();
    line_start + text[line_start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
}

pub(super) fn get_position(element: Element<'_>) -> usize {
    element.range().start
}

/// The value and the position of the attribute `name`. Editors write a blank value for one that is unset.
pub(super) fn get_attribute<'a>(element: Element<'a>, name: &str) -> Option<(&'a str, usize)> {
    let attribute = (element.attributes())
        .find(|attribute| attribute.name() == name && attribute.namespace().is_none())?;
    Some((attribute.value().trim(), attribute.range().start)).filter(|(value, _)| !value.is_empty())
}

/// The text directly inside `element`, which comments can interrupt.
pub(super) fn get_text(element: Element<'_>) -> String {
    let pieces = element.children().filter(Element::is_text).filter_map(|node| node.text());
    collapse_whitespace(&pieces.collect::<String>())
}

/// Replaces each run of whitespace by one space, so that hook names survive indentation and line ends.
pub(super) fn collapse_whitespace(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Returns `true` if `element` holds only an editor's layout or notes.
pub(super) fn is_editor_element(element: Element<'_>) -> bool {
    let namespace = element.tag_name().namespace().unwrap_or_default();
    EDITOR_NAMESPACES.iter().any(|editor| namespace.contains(editor))
}

impl<'a> Importer<'a> {
    /// The name of `element` if it is an element of SCXML itself.
    pub(super) fn get_scxml_name(&self, element: Element<'a>) -> Option<&'a str> {
        let tag = element.tag_name();
        let namespace = tag.namespace().filter(|uri| !uri.is_empty());
        (element.is_element() && (namespace.is_none() || namespace == self.namespace))
            .then(|| tag.name())
    }

    pub(super) fn report(&mut self, at: usize, message: impl Display) {
        self.diagnostics.errors.add(at, message);
    }

    pub(super) fn report_misplaced(&mut self, element: Element<'a>) {
        let name = element.tag_name().name();
        let parent = element.parent().map_or("", |parent| parent.tag_name().name());
        let help = "correct its name, or move it";
        self.report(
            get_position(element),
            format_args!("`<{name}>` is not supported in `<{parent}>`; {help}"),
        );
    }

    /// Reports each attribute of `element` that has no namespace and is not in `known`.
    pub(super) fn check_attributes(&mut self, element: Element<'a>, known: &[&str]) {
        for attribute in element.attributes().filter(|attribute| attribute.namespace().is_none()) {
            let (name, tag) = (attribute.name(), element.tag_name().name());
            if !known.contains(&name) {
                let help = advice(name, known.iter().copied());
                let message =
                    format_args!("the attribute `{name}` is not supported on `<{tag}>`{help}");
                self.report(attribute.range().start, message);
            }
        }
    }
}
