//! Generates a random chart for each scenario, and the source code of every contender that runs it.
//!
//! `HFSM_SEED` is the seed, a `u64`. `HFSM_SCENARIOS` is a comma-separated list of shapes, styles and
//! `shape/style` pairs; if it is set, only the scenarios that match an item are generated.

mod chart;
mod emit_hfsm;
mod emit_hooks;
mod emit_match;
mod emit_peer;
mod emit_statig;
mod emit_table;
mod scenario;
mod tree;

use std::path::Path;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use chart::Chart;
use scenario::{Scenario, Style};

const DEFAULT_SEED: u64 = 1;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = match read_variable("HFSM_SEED").as_str() {
        "" => DEFAULT_SEED,
        text => text.parse().map_err(|_| format!("HFSM_SEED must be a u64, but is `{text}`"))?,
    };
    let scenarios = scenario::select_scenarios(&read_variable("HFSM_SCENARIOS"))?;

    let modules = scenarios.iter().map(|&scenario| emit_scenario(scenario, seed));
    let names = Vec::from_iter((0..scenarios.len()).map(|index| format_ident!("scenario_{index}")));
    let source = quote! {
        #(mod #names { #modules })*
        pub const SEED: u64 = #seed;
        pub const SCENARIOS: &[crate::contender::Scenario] = &[#(#names::SCENARIO),*];
    };
    fs::write(Path::new(&env::var("OUT_DIR")?).join("generated.rs"), source.to_string())?;
    Ok(())
}

/// Returns the environment variable `name`, or an empty string, and registers it as a build input.
fn read_variable(name: &str) -> String {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}

/// Emits the body of a scenario's module: the hooks, the contenders and the constant `SCENARIO`.
fn emit_scenario(scenario: Scenario, seed: u64) -> TokenStream {
    let chart = Chart::generate(scenario, seed);
    let hooks = emit_hooks::emit_hooks(&chart);
    let hfsm = emit_hfsm::emit_charts(&chart);

    let mut peer_modules = Vec::new();
    let mut peer_factories = Vec::new();
    for (kind, code) in [
        ("Match", Some(emit_match::emit_machine(&chart))),
        ("Statig", emit_statig::emit_machine(&chart)),
        ("Table", emit_table::emit_machine(&chart)),
    ] {
        let Some(code) = code else { continue };
        let module = format_ident!("{}_peer", kind.to_lowercase());
        let kind = format_ident!("{kind}");
        peer_modules.push(quote! { mod #module { use super::*; #code } });
        peer_factories.push(quote! {
            (ContenderKind::#kind, |count| create_loop(count, #module::create_machine))
        });
    }

    let (shape, style) = (scenario.shape.name, scenario.style.to_string());
    let (state_count, depth) = (chart.tree.get_states().len(), chart.tree.get_max_depth());
    let is_event_driven = scenario.style == Style::Events;
    quote! {
        use crate::agent::*;
        use crate::contender::*;

        #hooks
        #hfsm
        #(#peer_modules)*

        pub const SCENARIO: Scenario = Scenario {
            shape: #shape,
            style: #style,
            state_count: #state_count,
            depth: #depth,
            factories: &[
                #(#peer_factories,)*
                (ContenderKind::Derived, |count| create_machines::<Id, #is_event_driven>(Id::chart(), count)),
                (ContenderKind::Built, |count| create_machines::<BuiltChart, #is_event_driven>(build_chart(), count)),
                (ContenderKind::DerivedCrowd, |count| create_crowd::<Id, #is_event_driven>(Id::chart(), count)),
                (ContenderKind::BuiltCrowd, |count| create_crowd::<BuiltChart, #is_event_driven>(build_chart(), count)),
            ],
        };
    }
}
