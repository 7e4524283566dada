//! Reads any bytes as the save of a machine and of a crowd, mends the checksum, and runs what loads.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/saving/quest.rs"]
mod quest;

fn read<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok().or_else(|| postcard::from_bytes(bytes).ok())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes).map(quest::exercise);
    read(bytes).map(quest::exercise_crowd);
});
