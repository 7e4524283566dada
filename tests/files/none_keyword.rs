//! RON's keyword `None`, where a state, hook or variant has that name.

use std::collections::BTreeMap;

use hfsm_core::{ChartFile, Statechart};
use serde::Deserialize;

use crate::game::{GameChart, hooks, tables};
use crate::harness::run_hook;

/// Loads a chart with a state `A` that has `fields`, and a state named `other_name`.
fn load_ron(fields: &str, other_name: &str) -> Result<GameChart, String> {
    let ron = format!("(version: 1, states: [(name: A, {fields}), (name: {other_name})])");
    let mut hooks = hooks();
    hooks.condition("None", |_, _, ()| true);
    let file: ChartFile = ron::from_str(&ron).unwrap();
    file.chart(&hooks, Statechart).map_err(|error| error.to_string())
}

#[test]
fn keyword_is_rejected_where_it_could_name_a_state_or_hook() {
    for (key, fields) in [
        ("to", "edges: [(when: even, to: None, action: count)]"),
        ("push", "edges: [(when: even, push: None, action: count)]"),
        ("guard", "edges: [(when: even, guard: None, to: A)]"),
        ("parent", "parent: None"),
        ("start", "start: None"),
        ("may_switch_to", "may_switch_to: None"),
    ] {
        let message = load_ron(fields, r#""None""#).unwrap_err();
        let expected = format!(
            ".{key}: `{key}: None` is ambiguous; write `{key}: \"None\"` for the name, or remove `{key}`"
        );
        assert!(message.ends_with(&expected), "{message}");
    }
    assert_eq!(
        load_ron("", "None").unwrap_err(),
        "chart: states[1]: this state has no `name`; put `None` in quotes"
    );
}

#[test]
fn unambiguous_keyword_is_an_omitted_key() {
    for (fields, other_name) in [
        ("edges: [(when: even, to: None, action: count)]", "B"),
        ("edges: [(when: even, to: None, push: \"None\")]", r#""None""#),
        ("edges: [(every: \"1s\", to: None, action: count)]", r#""None", parent: None"#),
    ] {
        let expected = load_ron(&fields.replace("to: None, ", ""), other_name).unwrap();
        assert_eq!(tables(&load_ron(fields, other_name).unwrap()), tables(&expected));
    }
}

#[test]
fn json_null_is_an_omitted_key_beside_a_state_named_none() {
    let json =
        r#"{ "version": 1, "states": [{ "name": "A", "parent": null }, { "name": "None" }] }"#;
    let outline = serde_json::from_str::<ChartFile>(json).unwrap().outline().unwrap();
    assert_eq!(outline.children(outline.find("None").unwrap()).count(), 0);
}

#[test]
fn keyword_selects_an_enum_variant_named_none() {
    #[derive(Deserialize, Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
    enum Weapon {
        None,
    }
    let ron = "(version: 1, states: [(name: A, on: { Enter: hook([None, None, { None: 1 }]) })])";
    let expected = (Weapon::None, None::<Weapon>, BTreeMap::from([(Weapon::None, 1)]));
    assert_eq!(run_hook(&ron::from_str(ron).unwrap()), Ok(expected));
}
