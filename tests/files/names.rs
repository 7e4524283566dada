//! The spellings of the names of states and hooks.

use hfsm_core::{Life, Machine, Own, Registry, Statechart};
use serde::Deserialize;

use crate::game::{errors, hooks, load, tables};
use crate::harness::{convert_to_all_formats, read_parameter};

const NFC: &str = "Adi\u{f3}s";
const NFD: &str = "Adio\u{301}s";

/// Returns a chart that declares the state `heading`, and has `reference` under every key that
/// takes a state.
fn format_chart(heading: &str, reference: &str) -> String {
    format!(
        "version = 1\nstart = '{reference}'\n\
         [states.Idle]\ncheck = {{ lucky = 'Idle' }}\nmay_switch_to = ['{reference}']\n\
         edges = [{{ after = '1s', to = '{reference}' }}, {{ after = '2s', push = '{reference}' }}]\n\
         [states.'{heading}']\nedges = [{{ on_done = '{reference}', to = 'Idle' }}]\n\
         [states.End]\nparent = '{reference}'\nkind = 'final'"
    )
}

#[test]
fn reference_resolves_to_a_canonically_equivalent_heading() {
    for (heading, reference) in [(NFC, NFD), (NFD, NFC)] {
        let expected = load(format_chart(heading, heading)).unwrap();
        for file in convert_to_all_formats(&format_chart(heading, reference)) {
            let chart = file.chart(&hooks(), Statechart).unwrap();
            assert_eq!(tables(&chart), tables(&expected));
            assert!(chart.outline().find(heading).is_some());
        }
    }
}

#[test]
fn exact_heading_takes_precedence_over_an_equivalent_one() {
    let toml = format!("version = 1\nstart = '{NFD}'\n[states.'{NFC}']\n[states.'{NFD}']");
    let mut machine = Machine::new(load(toml).unwrap());
    machine.start(&mut Default::default()).unwrap();
    assert_eq!(machine.leaf().as_deref(), Some(NFD));
}

#[test]
fn hook_name_resolves_to_a_canonically_equivalent_registration() {
    let mut hooks = Registry::<Life, Own<u32>>::new();
    hooks.action(NFC, |call_count, _, ()| *call_count += 1);
    for file in convert_to_all_formats(&format!("version = 1\n[states.A]\non.Enter = '{NFD}'")) {
        let mut call_count = 0;
        Machine::new(file.chart(&hooks, Statechart).unwrap()).start(&mut call_count).unwrap();
        assert_eq!(call_count, 1);
    }
}

#[test]
fn field_and_variant_resolve_to_canonically_equivalent_identifiers() {
    #[derive(Deserialize, Clone, PartialEq, Debug)]
    enum Phrase {
        Adiós { duración: u8 },
    }
    let literal = format!("{{ '{NFD}' = {{ 'duracio\u{301}n' = 2 }} }}");
    assert_eq!(read_parameter(&literal), Ok(Phrase::Adiós { duración: 2 }));
}

#[test]
fn blank_or_padded_state_name_is_rejected() {
    let padded = "begins or ends with whitespace or an invisible character; write \"Idle\"";
    let blank = "is blank; write a name";
    for (name, cause) in [
        ("", blank),
        ("  ", blank),
        ("Idle ", padded),
        ("\tIdle", padded),
        ("Idle\u{a0}", padded),
        ("\u{200b}Idle", padded),
    ] {
        for file in convert_to_all_formats(&format!("version = 1\n[states.'{name}']")) {
            let message = file.outline().unwrap_err().to_string();
            assert!(message.ends_with(cause), "{message}");
        }
    }
    assert_eq!(
        errors("version = 1\n[[states]]\nname = 'Idle '"),
        format!("chart.toml:3:1: the state name \"Idle \" {padded}")
    );
    assert!(load("version = 1\n[states.'Game Over']").is_ok());
}
