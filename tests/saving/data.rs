//! State and agent data whose type is unusual, or has changed since it was saved.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::rig::*;
use crate::sample::{create_sample_chart, create_sample_crowd};

#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
struct Speed<T> {
    value: T,
}

impl<T: Clone + Send + Sync + 'static> Behavior<Phase, Logged> for Speed<T> {}

trait Field: Clone + Default + Send + Sync + Serialize + DeserializeOwned + 'static {}

impl<T: Clone + Default + Send + Sync + Serialize + DeserializeOwned + 'static> Field for T {}

fn create_chart<T: Field>(value: T) -> Plan {
    let mut states = list("A");
    states.find("A").unwrap().saved_behavior(Speed { value });
    states.chart(Statechart).unwrap()
}

/// Saves `value` as a field of a state's data, and loads it as a `T`.
fn convert_field<T: Field>(value: impl Field) -> Result<T, String> {
    let save = started(create_chart(value)).save().unwrap();
    match Machine::load(create_chart(T::default()), &save) {
        Ok(machine) => Ok(machine.data::<Speed<T>>("A").unwrap().value.clone()),
        Err(LoadError::Misfit(lost)) => Err(lost[0].to_string()),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn a_field_can_change_its_type_as_it_could_in_json() {
    assert_eq!(convert_field(4u32), Ok(4.0f32));
    assert_eq!(convert_field(-4i64), Ok(-4.0f64));
    assert_eq!(convert_field(0.5f32), Ok(0.5f64));
    assert_eq!(convert_field(0.1f64), Ok(0.1f32));
    assert_eq!(convert_field(200u64), Ok(200u8));
    assert_eq!(convert_field(vec![Some(1u8), None]), Ok([Some(1.0f32), None]));
    assert_eq!(convert_field(4u32), Ok(Some(4.0f32)));
    assert_eq!(convert_field('x'), Ok(String::from("x")));
}

#[test]
fn a_value_that_the_new_type_cannot_represent_is_a_misfit() {
    let errors = [
        convert_field::<u32>(0.5f32).unwrap_err(),
        convert_field::<u8>(300u32).unwrap_err(),
        convert_field::<u32>(-1).unwrap_err(),
        convert_field::<[u8; 1]>([1, 2]).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.join("\n"), @"
    the data of `A` does not fit: invalid type: floating point `0.5`, expected u32
    the data of `A` does not fit: invalid value: integer `300`, expected u8
    the data of `A` does not fit: invalid value: integer `-1`, expected u32
    the data of `A` does not fit: an array or a map has more items than its type reads
    ");
}

#[test]
fn agent_data_can_change_from_integer_to_float() {
    fn create_chart<A: 'static>() -> Built<Life, Own<A>> {
        let mut states = States::new();
        states.add("A");
        states.chart(Statechart).unwrap()
    }
    let mut crowd = Crowd::new(create_chart());
    let id = crowd.spawn(Speed { value: 4u32 });
    let loaded = Crowd::load(create_chart(), &crowd.save().unwrap()).unwrap();
    assert_eq!(loaded.agent(id), Some(&Speed { value: 4.0f32 }));
}

#[test]
fn every_type_of_the_serde_data_model_loads_unchanged() {
    let crowd = create_sample_crowd();
    let loaded = Crowd::load(create_sample_chart(), &crowd.save().unwrap()).unwrap();
    assert_eq!(Vec::from_iter(&loaded), Vec::from_iter(&crowd));
}

#[test]
fn fields_can_be_reordered_renamed_added_and_removed() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Old {
        first: u8,
        removed: Vec<(String, Option<f64>)>,
        second: u8,
        a_field_whose_name_has_a_longer_header: u8,
    }
    #[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
    struct New {
        second: u8,
        #[serde(default)]
        added: u8,
        #[serde(alias = "first")]
        renamed: u8,
        a_field_whose_name_has_a_longer_header: u8,
    }
    let removed = vec![("text".into(), Some(0.1))];
    let old = Old { first: 1, removed, second: 2, a_field_whose_name_has_a_longer_header: 3 };
    let expected =
        New { second: 2, added: 0, renamed: 1, a_field_whose_name_has_a_longer_header: 3 };
    assert_eq!(convert_field(old), Ok(expected.clone()));
    assert_eq!(convert_field(expected.clone()), Ok(expected));
}

#[test]
fn swapped_fields_of_one_type_keep_their_values() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Old {
        x: u8,
        y: u8,
    }
    #[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
    struct New {
        y: u8,
        x: u8,
    }
    assert_eq!(convert_field(Old { x: 1, y: 2 }), Ok(New { y: 2, x: 1 }));
}

#[test]
fn flattened_and_untagged_types_load_unchanged() {
    #[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        List(Vec<u8>),
        #[default]
        Unit,
    }
    #[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
    struct Flattened {
        numbers: (u8, u16, u32, u64, i8, i32),
        #[serde(flatten)]
        inner: Speed<Untagged>,
    }
    for value in [Untagged::Unit, Untagged::List(vec![])] {
        let numbers = (23, 24, 1 << 16, 1 << 32, -1, 256);
        let data = Flattened { numbers, inner: Speed { value } };
        assert_eq!(convert_field(data.clone()), Ok(data));
    }
}
