//! The `former_names` key.

use hfsm_core::{Machine, Statechart};

use crate::game::{errors, hooks, load};
use crate::harness::convert_to_all_formats;

#[test]
fn running_machine_continues_in_the_renamed_state() {
    let toml = "version = 1\n[states.Idle]\n[states.Guard]\nformer_names = 'Patrol'\n\
                [states.Sneak]\nparent = 'Guard'\nformer_names = ['Stroll', 'Walk']";
    for file in convert_to_all_formats(toml) {
        let old = load("version = 1\n[states.Patrol]\n[states.Walk]\nparent = 'Patrol'").unwrap();
        let (mut machine, mut agent) = (Machine::new(old), Default::default());
        machine.start(&mut agent).unwrap();
        let migration = machine.migrate(&mut agent, &file.chart(&hooks(), Statechart).unwrap());
        assert_eq!(migration.unwrap().to_string(), "");
        assert_eq!(Vec::from_iter(machine.active()), ["Guard", "Sneak"]);
    }
}

#[test]
fn misused_former_name_is_reported_at_its_line() {
    insta::assert_snapshot!(errors(
        "version = 1\n\
         [root]\nformer_names = ['Global']\n\
         [states.Sneak]\nformer_names = ['Walk', 'Idle', 3]\n\
         [states.Idle]\nformer_names = ['Walk']\nedges = [{ after = '1s', to = 'Walk' }]"
    ), @"
    chart.toml:3:1: unknown key `former_names`; it belongs in a state
    chart.toml:5:1: `Sneak` has the former name `Idle`, which `Idle` already uses; remove one of the two
    chart.toml:5:33: expected the name of a state, in quotes, found `3`
    chart.toml:7:1: `Idle` has the former name `Walk`, which `Sneak` already uses; remove one of the two
    chart.toml:8:10: `Idle` has an edge or default that names `Walk`, which is not a state; add it, or correct the name
    ");
}
