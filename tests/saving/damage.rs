//! A quick, seeded version of what `fuzz/` does at length.

use fastrand::Rng;
use hfsm_core::{Crowd, CrowdSave, Machine, Save};
use serde_json::Value;

use crate::quest::{Quest, exercise, exercise_crowd, party, veteran};

#[test]
fn no_flipped_bit_or_cut_gives_a_different_machine() {
    let save = veteran().save().unwrap();
    for bytes in [postcard::to_vec(&save).unwrap(), serde_json::to_vec(&save).unwrap()] {
        let flips = (0..bytes.len() * 8).map(|bit| {
            let mut bytes = bytes.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        let mut refused = 0;
        for damaged in flips.chain((0..bytes.len()).map(|end| bytes[..end].to_vec())) {
            let read = match bytes[0] {
                b'{' => serde_json::from_slice::<Save>(&damaged).ok(),
                _ => postcard::from_bytes(&damaged).ok(),
            };
            match read.map(|read| Machine::load(Quest::chart(), &read)) {
                Some(Ok(machine)) => assert_eq!(machine.save().as_ref(), Ok(&save)),
                Some(Err(_)) => refused += 1,
                None => {}
            }
        }
        assert!(refused > 100, "only {refused} reached the loader");
    }
}

#[test]
fn a_changed_number_is_called_damage() {
    let mut json = serde_json::to_value(party().0.save().unwrap()).unwrap();
    json["payload"]["agents"][0]["machine"]["active"][0]["age"] = "5".into();
    let save: CrowdSave = serde_json::from_value(json).unwrap();
    let error = Crowd::load(Quest::chart(), &save).unwrap_err();
    assert!(error.to_string().starts_with("the save is damaged"), "{error}");
}

/// Changes one value somewhere in `json`, mostly without changing its type.
fn mutate(json: &mut Value, rng: &mut Rng) {
    let outline = Quest::chart().outline();
    let name = outline.name(rng.choice(outline.states()).unwrap()).as_str();
    let numbers = [0, 1, 3, 4096, u32::MAX.into(), 1 << 62, i64::MAX as u64, u64::MAX];
    match json {
        Value::Object(fields) => mutate(rng.choice(fields.values_mut()).unwrap(), rng),
        Value::Array(items) if items.is_empty() => {}
        Value::Array(items) => {
            let (a, b) = (rng.usize(..items.len()), rng.usize(..items.len()));
            match rng.u8(..8) {
                0 => drop(items.remove(a)),
                1 => items.insert(a, items[b].clone()),
                2 => items.swap(a, b),
                _ => mutate(&mut items[a], rng),
            }
        }
        Value::Number(_) | Value::Null if rng.u8(..3) == 0 => *json = rng.u8(..9).into(),
        Value::Number(_) if rng.u8(..9) == 0 => *json = i64::MIN.into(),
        Value::Number(_) => *json = rng.choice(numbers).into(),
        Value::Bool(flag) => flag.toggle(),
        Value::String(text) if text.parse::<i128>().is_ok() => {
            let numbers = numbers.map(i128::from).into_iter().chain([i64::MIN.into()]);
            *text = rng.choice(Vec::from_iter(numbers)).unwrap().to_string();
        }
        Value::String(text) if text == "Steady" => {
            *json = rng.choice(["Owed", "EntryPending"]).into();
        }
        Value::String(text) if text == "Running" => {
            *json = rng.choice(["Fresh", "Stopped", "Finished"]).into();
        }
        Value::String(_) if rng.u8(..5) == 0 => *json = Value::Null,
        Value::String(_) | Value::Null => *json = name.into(),
    }
}

fn usable_mutants(save: Value, exercise: impl Fn(Value) -> Option<bool>) -> usize {
    let is_usable = |&seed: &u64| {
        let (mut rng, mut json) = (Rng::with_seed(seed), save.clone());
        let key = if json["format"] == 1 { "state" } else { "payload" };
        (0..rng.u8(1..5)).for_each(|_| mutate(&mut json[key], &mut rng));
        exercise(json) == Some(true)
    };
    (0..1000).filter(is_usable).count()
}

#[test]
fn forged_machine_saves_with_a_valid_checksum_never_panic() {
    let format_1 = serde_json::from_str(include_str!("fixtures/machine-v1.json")).unwrap();
    for save in [format_1, serde_json::to_value(veteran().save().unwrap()).unwrap()] {
        let usable = usable_mutants(save, |json| serde_json::from_value(json).ok().map(exercise));
        assert!(usable > 300, "only {usable} were run");
    }
}

#[test]
fn forged_crowd_saves_with_a_valid_checksum_never_panic() {
    let format_1 = serde_json::from_str(include_str!("fixtures/crowd-v1.json")).unwrap();
    for save in [format_1, serde_json::to_value(party().0.save().unwrap()).unwrap()] {
        let usable =
            usable_mutants(save, |json| serde_json::from_value(json).ok().map(exercise_crowd));
        assert!(usable > 50, "only {usable} were run");
    }
}
