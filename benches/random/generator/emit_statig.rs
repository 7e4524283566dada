//! Emits the statig peer in its fastest form. Each leaf's handler contains its ancestors' updates and
//! conditions, so nothing is deferred to a superstate. Superstates only supply entry and exit actions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::chart::{Chart, Edge, Target};
use crate::emit_hooks::Phase;
use crate::emit_peer::{
    emit_calls, emit_history_records, emit_peer_struct, emit_selection, emit_updates,
    format_history_field,
};
use crate::scenario::Style;
use crate::tree::StateId;

/// Returns `None` for regions and for push and pop, which statig does not have.
pub fn emit_machine(chart: &Chart) -> Option<TokenStream> {
    if chart.tree.is_parallel() || chart.style == Style::Stack {
        return None;
    }
    let peer_struct = emit_peer_struct(chart, Vec::new(), quote!(State), emit_leaf);
    let initial = emit_leaf(chart.tree.get_start_leaves()[0]).to_string();
    let states = chart.tree.get_states().map(|state| emit_state(chart, state));
    Some(quote! {
        use statig::blocking::InitializedStateMachine;
        use statig::prelude::*;

        #peer_struct

        #[state_machine(initial = #initial, state(derive(Clone, Copy)))]
        impl Peer { #(#states)* }

        pub fn create_machine(agent: Agent) -> InitializedStateMachine<Peer> {
            Peer::new(agent).uninitialized_state_machine().init()
        }

        impl SingleMachine for InitializedStateMachine<Peer> {
            #[inline]
            fn run_step(&mut self, event: Event) { self.handle(&event); }

            fn get_agent(&self) -> &Agent { &self.inner().agent }
        }
    })
}

fn emit_leaf(leaf: StateId) -> TokenStream {
    let constructor = format_ident!("s{leaf}");
    quote!(State::#constructor())
}

fn emit_state(chart: &Chart, state: StateId) -> TokenStream {
    let [handler, enter, exit] =
        ["s", "enter_s", "exit_s"].map(|prefix| format_ident!("{prefix}{state}"));
    let (enter_name, exit_name) = (enter.to_string(), exit.to_string());
    let parent_name = chart.tree.get_parent(state).map(|parent| format!("s{parent}")).into_iter();
    let settings =
        quote!(#(superstate = #parent_name,)* entry_action = #enter_name, exit_action = #exit_name);

    let handler = if chart.tree.is_leaf(state) {
        let updates = emit_updates(chart, state);
        let selection =
            emit_selection(chart, state, |edge| emit_outcome(chart, state, edge), quote!(Handled));
        quote! {
            #[state(#settings)]
            #[inline]
            fn #handler(&mut self, event: &Event) -> Outcome<State> { #updates #selection }
        }
    } else {
        quote! { #[superstate(#settings)] fn #handler() -> Outcome<State> { Super } }
    };
    let [enter_call, exit_call] =
        [Phase::Enter, Phase::Exit].map(|phase| emit_calls(chart, phase, &[state]));
    quote! {
        #handler
        #[action] #[inline] fn #enter(&mut self) { #enter_call }
        #[action] #[inline] fn #exit(&mut self) { #exit_call }
    }
}

fn emit_outcome(chart: &Chart, leaf: StateId, edge: &Edge) -> TokenStream {
    let (target, next_leaf) = match edge.target {
        Target::State(target) => (target, emit_leaf(chart.tree.get_initial_leaf(target))),
        Target::History(parent) => {
            let field = format_history_field(parent);
            (parent, quote!(self.#field))
        }
        Target::Stay => {
            let action = emit_calls(chart, Phase::Update, &[edge.source]);
            return quote! { #action Handled };
        }
        Target::Push(_) | Target::Pop => unreachable!("statig has no peer for `Style::Stack`"),
    };
    let records = emit_history_records(chart, leaf, target, emit_leaf);
    quote! { #records Transition(#next_leaf) }
}
