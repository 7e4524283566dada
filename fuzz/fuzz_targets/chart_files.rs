//! Any bytes, as TOML or as JSON, give an error or a chart that runs.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/files/game.rs"]
mod game;

use hfsm_core::{ChartFile, Statechart};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = match ChartFile::from_toml("chart.toml", bytes) {
        Ok(file) => file,
        Err(error) => {
            assert!(error.to_string().starts_with("chart.toml:"));
            let Ok(file) = serde_json::from_slice(bytes) else { return };
            file
        }
    };
    match file.chart(&game::hooks(), Statechart) {
        Ok(chart) => {
            file.outline().expect("a file that is valid with its hooks is valid without");
            game::play(chart, 20);
        }
        Err(error) => assert!(error.to_string().starts_with("chart")),
    }
});
