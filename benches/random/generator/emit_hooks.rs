//! Emits the hook functions that all contenders share, and the code that refers to them.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::chart::{Chart, Countdown, Delay, Edge};
use crate::scenario::Style;
use crate::tree::StateId;

#[derive(Clone, Copy)]
pub enum Phase {
    Enter,
    Update,
    Exit,
}

pub fn format_state(state: StateId) -> Ident {
    format_ident!("S{state}")
}

pub fn format_event(edge: &Edge) -> Ident {
    format_ident!("E{}", edge.event_index)
}

/// Returns the name of the `fn(&mut Agent)` that `state` runs in `phase`.
pub fn format_hook(phase: Phase, state: StateId) -> Ident {
    match phase {
        Phase::Enter => format_ident!("enter_{state}"),
        Phase::Update => format_ident!("update_{state}"),
        Phase::Exit => format_ident!("exit_{state}"),
    }
}

/// Returns the names of the enter, update and exit hooks of `state`.
pub fn format_hooks(state: StateId) -> [Ident; 3] {
    [Phase::Enter, Phase::Update, Phase::Exit].map(|phase| format_hook(phase, state))
}

/// Returns the name of the `fn(&Agent) -> bool` that is the condition of `edge`, if it has one.
pub fn format_condition(edge: &Edge) -> Option<Ident> {
    Some(format_ident!("is_enabled_{}_{}", edge.source, edge.countdown?.index))
}

pub fn emit_hooks(chart: &Chart) -> TokenStream {
    chart.tree.get_states().map(|state| emit_state_hooks(chart, state)).collect()
}

fn emit_state_hooks(chart: &Chart, state: StateId) -> TokenStream {
    let (mut resets, mut decrements, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
    for edge in chart.get_edges(state) {
        let Some(Countdown { index, delay }) = edge.countdown else { continue };
        let Delay { min_ticks, random_bits } = delay;
        let condition = format_condition(edge);
        let predicate = if chart.style == Style::Events {
            quote!(is_countdown_even)
        } else {
            quote!(is_expired)
        };
        resets.push(quote! { agent.reset_countdown::<#index, #min_ticks, #random_bits>(); });
        decrements.push(quote! { agent.decrement_countdown::<#index>(); });
        conditions.push(quote! {
            #[inline]
            fn #condition(agent: &Agent) -> bool { agent.#predicate::<#index>() }
        });
    }
    let [enter, update, exit] = format_hooks(state);
    let tag = state as u32 + 1;
    quote! {
        #[inline]
        fn #enter(agent: &mut Agent) { agent.record_entry(#tag); #(#resets)* }
        #[inline]
        fn #update(agent: &mut Agent) { agent.record_update(#tag); #(#decrements)* }
        #[inline]
        fn #exit(agent: &mut Agent) { agent.record_exit(#tag); }
        #(#conditions)*
    }
}
