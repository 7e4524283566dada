//! Emits the rows of the function-pointer table, which `src/table.rs` interprets.

use proc_macro2::TokenStream;
use quote::quote;

use crate::chart::{Chart, EVENT_COUNT, Edge, Target};
use crate::emit_hooks::{Phase, format_condition, format_hook};
use crate::scenario::Style;
use crate::tree::StateId;

/// Returns `None` for the styles that need more run-time state than the active leaves.
pub fn emit_machine(chart: &Chart) -> Option<TokenStream> {
    if matches!(chart.style, Style::Behavior | Style::History | Style::Stack) {
        return None;
    }
    let tree = &chart.tree;
    let table = Table { chart, leaves: tree.get_leaves(tree.get_states()) };
    let rows = table.leaves.iter().map(|&leaf| table.emit_row(leaf));
    let row_type = if chart.style == Style::Events { quote!(EventRow) } else { quote!(TickRow) };

    let start_leaves = tree.get_start_leaves();
    let start_rows = start_leaves.iter().map(|&leaf| table.get_row_index(leaf));
    let start_states = start_leaves.iter().flat_map(|&leaf| tree.get_path(leaf));
    let start_hooks = start_states.map(|state| format_hook(Phase::Enter, state));
    Some(quote! {
        use crate::table::*;

        static ROWS: &[#row_type] = &[#(#rows),*];

        pub fn create_machine(mut agent: Agent) -> impl SingleMachine {
            #(#start_hooks(&mut agent);)*
            TableMachine::new(ROWS, [#(#start_rows),*], agent)
        }
    })
}

struct Table<'a> {
    chart: &'a Chart,
    /// The leaf of each row, in ascending order.
    leaves: Vec<StateId>,
}

impl Table<'_> {
    fn get_row_index(&self, leaf: StateId) -> usize {
        self.leaves.partition_point(|&other| other < leaf)
    }

    fn emit_row(&self, leaf: StateId) -> TokenStream {
        let candidates = self.chart.get_candidates(leaf);
        if self.chart.style == Style::Events {
            let edge_lists = (0..EVENT_COUNT).map(|event_index| {
                let edges = candidates.iter().filter(|edge| edge.event_index == event_index);
                let entries = edges.map(|edge| {
                    let guard =
                        format_condition(edge).map_or(quote!(None), |name| quote!(Some(#name)));
                    let transition = self.emit_transition(leaf, edge);
                    quote!((#guard, #transition))
                });
                quote!(&[#(#entries),*])
            });
            return quote!(EventRow { edges_by_event: [#(#edge_lists),*] });
        }
        let path = self.chart.tree.get_path(leaf);
        let updates = path.iter().map(|&state| format_hook(Phase::Update, state));
        let conditions = candidates.iter().map(|edge| format_condition(edge));
        let transitions = candidates.iter().map(|edge| self.emit_transition(leaf, edge));
        quote!(TickRow { updates: &[#(#updates),*], edges: &[#((#conditions, #transitions)),*] })
    }

    fn emit_transition(&self, leaf: StateId, edge: &Edge) -> TokenStream {
        let tree = &self.chart.tree;
        let (hooks, next_leaf) = match edge.target {
            Target::State(target) => {
                let exits = tree.compute_exit_set(leaf, target).into_iter();
                let entries = tree.compute_entry_set(leaf, target).into_iter();
                let hooks = exits
                    .map(|state| format_hook(Phase::Exit, state))
                    .chain(entries.map(|state| format_hook(Phase::Enter, state)));
                (hooks.collect(), tree.get_initial_leaf(target))
            }
            Target::Stay => (vec![format_hook(Phase::Update, edge.source)], leaf),
            _ => unreachable!("the table has no peer for history, push or pop"),
        };
        let next_row = self.get_row_index(next_leaf);
        quote!(Transition { hooks: &[#(#hooks),*], next_row: #next_row })
    }
}
