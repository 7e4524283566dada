//! hfsm-bevy on Bevy 0.20 beside seldom_state, whose latest release runs on Bevy 0.18.

use hfsm_bench::bevy::ours;
use hfsm_bench::bevy::with_seldom_state::{AsSystems, ByHand, Game};
use hfsm_bench::race::{Heat, Race};

const AGENTS: usize = 10_240;

fn main() {
    let mut race = Race::from_args();
    race.run(
        Heat::of_ticks("bevy", AGENTS),
        &[
            ("seldom_state", &|| Box::new(Game::new::<ByHand>(AGENTS))),
            ("hfsm", &|| Box::new(ours::Game::new(AGENTS))),
            ("hfsm-markers", &|| Box::new(ours::Game::with_markers(AGENTS))),
            ("seldom_state-systems", &|| Box::new(Game::new::<AsSystems>(AGENTS))),
        ],
    );
    race.finish();
}
