//! Agent data with a field for each part of serde's data model that CBOR encoders treat differently.
//! The fixtures depend on it.

use std::collections::BTreeMap;

use hfsm_core::{Built, Crowd, Life, Own, Statechart, States};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Variant {
    Unit,
    Newtype(Option<char>),
    Tuple(i8, bool),
    Struct { text: String },
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// These fit into 16, 32 and 64 bits.
    floats: (f32, f32, f64),
    unsigned: (u64, u128, u128),
    signed: (i64, i128, i128),
    variants: BTreeMap<u8, Variant>,
    units: Vec<()>,
    json: serde_json::Value,
}

pub fn create_sample_chart() -> Built<Life, Own<Sample>> {
    let mut states = States::new();
    states.add("A");
    states.chart(Statechart).unwrap()
}

/// Has one agent with unit values and one without.
pub fn create_sample_crowd() -> Crowd<Built<Life, Own<Sample>>> {
    let variants = [
        Variant::Unit,
        Variant::Newtype(Some('é')),
        Variant::Newtype(None),
        Variant::Tuple(-128, true),
        Variant::Struct { text: "text".into() },
    ];
    let sample = Sample {
        floats: (0.5, 0.1, 0.1),
        unsigned: (u64::MAX, 1, u128::MAX),
        signed: (i64::MIN, -1, i128::MIN),
        variants: (0..).zip(variants).collect(),
        units: Vec::new(),
        json: serde_json::json!({ "list": [1, -2.5, []] }),
    };
    let mut crowd = Crowd::new(create_sample_chart());
    crowd.spawn(sample.clone());
    crowd.spawn(Sample { units: vec![()], json: serde_json::json!([null, []]), ..sample });
    crowd
}
