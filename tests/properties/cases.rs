//! Running a property on many seeds, and counting what they reach.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// How often each situation came up.
#[derive(Default, Debug)]
pub struct Reached(BTreeMap<&'static str, u64>);

impl Reached {
    pub fn note(&mut self, situation: &'static str, happened: bool) {
        if happened {
            *self.0.entry(situation).or_default() += 1;
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (situation, count) in &other.0 {
            *self.0.entry(situation).or_default() += count;
        }
    }
}

/// Runs `property` on `usual` seeds, and fails unless they reach each of `situations` several times:
/// a generator that has gone tame would otherwise pass in silence.
pub fn for_seeds(usual: u64, situations: &[&str], property: impl Fn(&mut Rng, &mut Reached)) {
    let (first, count) = (setting("HFSM_SEED", 0), setting("HFSM_CASES", usual));
    let mut reached = Reached::default();
    for seed in first..first + count {
        let case = AssertUnwindSafe(|| property(&mut Rng::with_seed(seed), &mut reached));
        assert!(catch_unwind(case).is_ok(), "repeat with HFSM_SEED={seed} HFSM_CASES=1");
    }
    println!("{count} cases reached {:?}", reached.0);
    for situation in situations.iter().filter(|_| count >= usual) {
        let times = reached.0.get(situation).copied().unwrap_or(0);
        assert!(times >= 3, "{count} cases reached \"{situation}\" only {times} times");
    }
}

/// Whether one case is being repeated, which is worth a trace.
pub fn is_replay() -> bool {
    setting("HFSM_CASES", 0) == 1
}

fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{variable} must be a whole number, not `{text}`"))
    })
}

/// Shorthands for drawing at random.
pub trait Draw {
    fn percent(&mut self, chance: u8) -> bool;
    fn pick<T: Clone>(&mut self, among: &[T]) -> T;
}

impl Draw for Rng {
    fn percent(&mut self, chance: u8) -> bool {
        self.u8(..100) < chance
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.u32(..among.len() as u32) as usize].clone()
    }
}
