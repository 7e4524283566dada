//! Emits the flat `match` that a programmer would write: one arm for each leaf, with the hooks of
//! its ancestors and of every transition spelled out. It is the limit for a derived chart.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::chart::{Chart, Edge, STACK_CAPACITY, Target};
use crate::emit_hooks::{Phase, format_state};
use crate::emit_peer::{
    Field, emit_calls, emit_history_records, emit_peer_struct, emit_selection, emit_updates,
    format_history_field,
};
use crate::scenario::Style;
use crate::tree::StateId;

pub fn emit_machine(chart: &Chart) -> TokenStream {
    let regions =
        Vec::from_iter(chart.tree.regions.iter().enumerate().map(|(index, states)| Region {
            chart,
            leaves: chart.tree.get_leaves(states.clone()),
            field: format_ident!("leaf_{index}"),
            leaf_type: format_ident!("Leaf{index}"),
        }));
    let start_leaves = chart.tree.get_start_leaves();
    let enums = regions.iter().map(Region::emit_enum);
    let peer_struct = emit_struct(chart, &regions, &start_leaves);
    let start = start_leaves
        .iter()
        .map(|&leaf| emit_calls(chart, Phase::Enter, &chart.tree.get_path(leaf)));
    let step = emit_step(chart, &regions);
    quote! {
        #(#enums)*
        #peer_struct

        impl Peer {
            fn start(mut self) -> Self { #(#start)* self }
        }

        pub fn create_machine(agent: Agent) -> Peer { Peer::new(agent).start() }

        impl SingleMachine for Peer {
            #[inline]
            fn run_step(&mut self, event: Event) { #step }

            fn get_agent(&self) -> &Agent { &self.agent }
        }
    }
}

fn emit_struct(chart: &Chart, regions: &[Region], start_leaves: &[StateId]) -> TokenStream {
    let mut fields = Vec::from_iter(regions.iter().zip(start_leaves).map(|(region, &leaf)| {
        let Region { field, leaf_type, .. } = region;
        Field {
            name: field.clone(),
            field_type: quote!(#leaf_type),
            initial_value: region.emit_leaf(leaf),
        }
    }));
    // Only charts with one region have history or a stack.
    let leaf_type = fields[0].field_type.clone();
    if chart.style == Style::Stack {
        let filler = regions[0].emit_leaf(start_leaves[0]);
        fields.push(Field {
            name: format_ident!("stack"),
            field_type: quote!([#leaf_type; #STACK_CAPACITY]),
            initial_value: quote!([#filler; #STACK_CAPACITY]),
        });
        fields.push(Field {
            name: format_ident!("stack_depth"),
            field_type: quote!(u8),
            initial_value: quote!(0),
        });
    }
    emit_peer_struct(chart, fields, leaf_type, |leaf| regions[0].emit_leaf(leaf))
}

fn emit_step(chart: &Chart, regions: &[Region]) -> TokenStream {
    if let [region] = regions {
        return region.emit_dispatch(|leaf| {
            let (updates, selection) = (emit_updates(chart, leaf), region.emit_selection(leaf));
            quote! { #updates #selection }
        });
    }
    // Every region updates before any region takes a transition.
    let updates = regions
        .iter()
        .map(|region| region.emit_dispatch(|leaf| emit_updates(chart, leaf).unwrap_or_default()));
    let selections =
        regions.iter().map(|region| region.emit_dispatch(|leaf| region.emit_selection(leaf)));
    updates.chain(selections).collect()
}

struct Region<'a> {
    chart: &'a Chart,
    leaves: Vec<StateId>,
    /// The field of `Peer` that holds the active leaf.
    field: Ident,
    leaf_type: Ident,
}

impl Region<'_> {
    fn emit_enum(&self) -> TokenStream {
        let leaf_type = &self.leaf_type;
        let variants = self.leaves.iter().map(|&leaf| format_state(leaf));
        quote! { #[derive(Clone, Copy)] enum #leaf_type { #(#variants),* } }
    }

    fn emit_leaf(&self, leaf: StateId) -> TokenStream {
        let (leaf_type, variant) = (&self.leaf_type, format_state(leaf));
        quote!(#leaf_type::#variant)
    }

    fn emit_dispatch(&self, emit_arm: impl Fn(StateId) -> TokenStream) -> TokenStream {
        let field = &self.field;
        let patterns = self.leaves.iter().map(|&leaf| self.emit_leaf(leaf));
        let arms = self.leaves.iter().map(|&leaf| emit_arm(leaf));
        quote! { match self.#field { #(#patterns => { #arms })* } }
    }

    fn emit_selection(&self, leaf: StateId) -> TokenStream {
        emit_selection(self.chart, leaf, |edge| self.emit_transition(leaf, edge), quote!())
    }

    fn emit_transition(&self, leaf: StateId, edge: &Edge) -> TokenStream {
        let field = &self.field;
        match edge.target {
            Target::State(target) => TokenStream::from_iter([
                self.emit_exits(leaf, target),
                self.emit_entries(leaf, target),
            ]),
            Target::History(parent) => {
                let (exits, history) =
                    (self.emit_exits(leaf, parent), format_history_field(parent));
                let mut restored = self.leaves.clone();
                restored.retain(|&state| {
                    self.chart.tree.is_within(state, parent)
                        && self.chart.get_restored_leaf(parent, state) == state
                });
                let patterns = restored.iter().map(|&state| self.emit_leaf(state));
                let entries = restored.iter().map(|&state| self.emit_entries(leaf, state));
                quote! { #exits match self.#history { #(#patterns => { #entries })* _ => unreachable!() } }
            }
            Target::Push(target) => {
                let entries = self.emit_entries(leaf, target);
                quote! {
                    self.stack[self.stack_depth as usize] = self.#field;
                    self.stack_depth += 1;
                    #entries
                }
            }
            Target::Pop => {
                let exit = emit_calls(self.chart, Phase::Exit, &[leaf]);
                quote! {
                    #exit
                    self.stack_depth -= 1;
                    self.#field = self.stack[self.stack_depth as usize];
                }
            }
            Target::Stay => emit_calls(self.chart, Phase::Update, &[edge.source]),
        }
    }

    fn emit_exits(&self, leaf: StateId, target: StateId) -> TokenStream {
        let exits =
            emit_calls(self.chart, Phase::Exit, &self.chart.tree.compute_exit_set(leaf, target));
        let records = emit_history_records(self.chart, leaf, target, |state| self.emit_leaf(state));
        quote! { #records #exits }
    }

    fn emit_entries(&self, leaf: StateId, target: StateId) -> TokenStream {
        let tree = &self.chart.tree;
        let entries = emit_calls(self.chart, Phase::Enter, &tree.compute_entry_set(leaf, target));
        let (field, next_leaf) = (&self.field, self.emit_leaf(tree.get_initial_leaf(target)));
        quote! { #entries self.#field = #next_leaf; }
    }
}
