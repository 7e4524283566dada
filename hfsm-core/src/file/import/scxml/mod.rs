//! Imports SCXML documents. The engine runs the W3C's algorithm, so most elements map directly.

mod condition;
mod content;
mod document;
mod send;
mod state;

use alloc::collections::BTreeMap;

use roxmltree::Node;

use self::send::SendIds;
use super::done::Completion;
use super::model::Model;
use crate::file::load::Diagnostics;
use crate::file::value::Value;

struct Importer<'a> {
    model: Model,
    diagnostics: &'a mut Diagnostics,
    /// The namespace of `<scxml>`. Many documents have none, or that of a draft.
    namespace: Option<&'a str>,
    state_indices: BTreeMap<&'a str, usize>,
    send_ids: SendIds<'a>,
}

type Element<'a> = Node<'a, 'a>;

pub(in crate::file) fn import_scxml(text: &str, diagnostics: &mut Diagnostics) -> Option<Value> {
    let document = document::parse(text, &mut diagnostics.errors)?;
    let root = document.root_element();
    let mut importer = Importer {
        model: Model::default(),
        diagnostics,
        namespace: root.tag_name().namespace(),
        state_indices: BTreeMap::new(),
        send_ids: SendIds::collect(root),
    };
    // References can point forwards, so all states are declared first.
    let elements = importer.declare_states(root)?;
    for (index, element) in elements.into_iter().enumerate() {
        importer.read_state(index, element);
    }
    let mut model = importer.model;
    model.lower_done_events(Completion::Grandparent);
    model.into_tree(&mut diagnostics.errors)
}
