//! `hfsm schema`.

use std::collections::BTreeSet;

use hfsm_core::ChartFile;
use serde_json::{Value, json};

use crate::harness::Directory;

/// The keys that the reader offers in place of the one unknown key in `chart`.
fn list_known_keys(chart: &Value) -> BTreeSet<String> {
    let error =
        ChartFile::from_json("t", chart.to_string()).unwrap().outline().unwrap_err().to_string();
    let (_, keys) = error.lines().find_map(|line| line.split_once("use one of ")).expect(&error);
    keys.split(", ").map(|key| key.trim_matches('`').into()).collect()
}

#[test]
fn schema_has_exactly_the_keys_that_the_reader_knows() {
    let schema: Value = serde_json::from_str(&Directory::new().run("schema", "").stdout).unwrap();
    let unknown = json!({ "qqqqqqqq": 1 });
    let create_chart =
        |key: &str, value: &Value| json!({ "version": 1, "states": [{ "name": "A", key: value }] });
    for (pointer, chart) in [
        ("", json!({ "version": 1, "qqqqqqqq": 1 })),
        ("/properties/limits", json!({ "version": 1, "limits": unknown })),
        ("/properties/root", json!({ "version": 1, "root": unknown })),
        ("/definitions/state", create_chart("qqqqqqqq", &json!(1))),
        ("/definitions/step", create_chart("steps", &unknown)),
        ("/definitions/edge", create_chart("edges", &unknown)),
    ] {
        let properties = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap();
        assert_eq!(
            BTreeSet::from_iter(properties.keys().cloned()),
            list_known_keys(&chart),
            "{pointer}"
        );
    }
}
