//! Parameters that are maps whose keys are not strings.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use hfsm_core::ChartFile;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::harness::{read_parameter, run_hook};

#[derive(Deserialize, Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Level(u8);

#[derive(Deserialize, Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Element {
    Fire,
}

fn read_key<K>(key: &str) -> Result<K, String>
where
    K: DeserializeOwned + Clone + Ord + Debug + Send + Sync + 'static,
{
    let mut map = read_parameter::<BTreeMap<K, u8>>(&format!("{{ {key} = 0 }}"))?;
    Ok(map.pop_first().unwrap().0)
}

#[test]
fn key_is_parsed_as_the_key_type_of_the_map() {
    assert_eq!(read_key("10"), Ok(10u32));
    assert_eq!(read_key("-3"), Ok(-3i8));
    assert_eq!(read_key("18446744073709551615"), Ok(u64::MAX));
    assert_eq!(read_key("true"), Ok(true));
    assert_eq!(read_key("7"), Ok('7'));
    assert_eq!(read_key("007"), Ok(String::from("007")));
    assert_eq!(read_key("2"), Ok(Level(2)));
    assert_eq!(read_key("Fire"), Ok(Element::Fire));
    assert_eq!(read_key("'1.5s'"), Ok(Duration::from_millis(1500)));
}

#[test]
fn ron_integer_keys_need_no_quotes() {
    let ron = "(version: 1, states: [(name: A, on: { Enter: hook({ 10: 2.5, -2: 1.0 }) })])";
    let expected = BTreeMap::from([(-2, 1.0), (10, 2.5)]);
    assert_eq!(run_hook::<BTreeMap<i32, f32>>(&ron::from_str(ron).unwrap()), Ok(expected));
}

#[test]
fn invalid_key_is_reported_at_its_position() {
    let toml = "version = 1\n[states.A.on.Enter.hook]\n1 = 0\n01 = 0";
    assert_eq!(
        run_hook::<BTreeMap<u8, u8>>(&ChartFile::from_toml("chart", toml).unwrap()).unwrap_err(),
        "chart:4:1: `hook`: write the key `01` as `1`"
    );
    let expected = "expected a whole number from 0 up (u8), found";
    assert_eq!(read_key::<u8>("256"), Err(format!("{expected} integer `256`")));
    assert_eq!(read_key::<u8>("ten"), Err(format!("{expected} string \"ten\"")));
}
