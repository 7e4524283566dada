//! Emits the code that the `match` and statig peers have in common.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::chart::{Chart, Edge};
use crate::emit_hooks::{Phase, format_condition, format_event, format_hook};
use crate::scenario::Style;
use crate::tree::StateId;

/// Emits a peer's calls of `phase` for `states`, on `self.agent`.
///
/// Under `Style::Behavior` a peer also maintains each active state's data, in `self.visits`.
pub fn emit_calls(chart: &Chart, phase: Phase, states: &[StateId]) -> TokenStream {
    let emit_call = |&state: &StateId| {
        let hook = format_hook(phase, state);
        let level = chart.tree.get_path(state).len() - 1;
        let data_access = (chart.style == Style::Behavior).then(|| match phase {
            Phase::Enter => quote! { self.visits[#level] = Visit::default(); },
            Phase::Update => quote! { self.visits[#level].count_update(); },
            Phase::Exit => quote! { self.agent.record_visit(self.visits[#level]); },
        });
        quote! { #data_access #hook(&mut self.agent); }
    };
    states.iter().map(emit_call).collect()
}

/// Emits the part of a peer's step that selects an edge in `leaf`. `emit_transition` emits the code
/// for a selected edge, and `fallback` runs if there is none.
pub fn emit_selection(
    chart: &Chart,
    leaf: StateId,
    emit_transition: impl Fn(&Edge) -> TokenStream,
    fallback: TokenStream,
) -> TokenStream {
    let edges = chart.get_candidates(leaf);
    let transitions = edges.iter().map(|edge| emit_transition(edge));
    let conditions =
        edges.iter().map(|edge| format_condition(edge).map(|name| quote!(if #name(&self.agent))));
    if chart.style == Style::Events {
        let events = edges.iter().map(|edge| format_event(edge));
        quote! { match event { #(Event::#events #conditions => { #transitions })* _ => { #fallback } } }
    } else {
        quote! { #(#conditions { #transitions } else)* { #fallback } }
    }
}

/// Emits the update calls of a peer's step in `leaf`. An event-driven chart has none.
pub fn emit_updates(chart: &Chart, leaf: StateId) -> Option<TokenStream> {
    let path = chart.tree.get_path(leaf);
    (chart.style != Style::Events).then(|| emit_calls(chart, Phase::Update, &path))
}

/// A field of a peer's struct.
pub struct Field {
    pub name: Ident,
    pub field_type: TokenStream,
    pub initial_value: TokenStream,
}

pub fn format_history_field(parent: StateId) -> Ident {
    format_ident!("history_{parent}")
}

/// Emits a peer's `struct Peer` and `Peer::new`. It has `fields`, the agent, and the history and
/// state data that `chart` needs. `emit_leaf` emits a leaf as a value of `leaf_type`.
pub fn emit_peer_struct(
    chart: &Chart,
    mut fields: Vec<Field>,
    leaf_type: TokenStream,
    emit_leaf: impl Fn(StateId) -> TokenStream,
) -> TokenStream {
    fields.extend(chart.get_history_parents().into_iter().map(|parent| Field {
        name: format_history_field(parent),
        field_type: leaf_type.clone(),
        initial_value: emit_leaf(chart.tree.get_initial_leaf(parent)),
    }));
    if chart.style == Style::Behavior {
        let depth = chart.tree.get_max_depth();
        fields.push(Field {
            name: format_ident!("visits"),
            field_type: quote!([Visit; #depth]),
            initial_value: quote!(Default::default()),
        });
    }
    let names = Vec::from_iter(fields.iter().map(|field| &field.name));
    let types = fields.iter().map(|field| &field.field_type);
    let values = fields.iter().map(|field| &field.initial_value);
    quote! {
        pub struct Peer { agent: Agent, #(#names: #types),* }

        impl Peer {
            fn new(agent: Agent) -> Self { Self { agent, #(#names: #values),* } }
        }
    }
}

/// Emits the assignments to the history fields for a transition from `leaf` to `target`.
pub fn emit_history_records(
    chart: &Chart,
    leaf: StateId,
    target: StateId,
    emit_leaf: impl Fn(StateId) -> TokenStream,
) -> TokenStream {
    let records = chart.compute_history_records(leaf, target).into_iter();
    TokenStream::from_iter(records.map(|(parent, restored_leaf)| {
        let (field, value) = (format_history_field(parent), emit_leaf(restored_leaf));
        quote! { self.#field = #value; }
    }))
}
