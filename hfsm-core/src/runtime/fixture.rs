//! One machine's memory for the unit tests of this layer.

use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use super::{Clock, Configuration, ConfigurationMut, Header, Word};
use crate::chart::{EdgeId, Kind, Outline, StateId};
use crate::{EnterUpdate, Life, States};

pub const TIMEOUT: u64 = 1_000_000;
pub const PERIOD: u64 = 3_000;
pub const TICK_TIMEOUT: u32 = 2;

pub struct Fixture {
    pub outline: Outline,
    pub clock: Clock,
    header: Header,
    words: Vec<Word>,
}

impl Fixture {
    /// No state is active. The chart is:
    ///
    /// ```text
    /// Both (parallel, with history)    Menu    Help
    ///   Left:  Timed, LeftEnd
    ///   Right: RightStart, RightEnd
    /// ```
    pub fn new() -> Self {
        let mut states = States::<Life>::new();
        states.add("Both").kind(Kind::Parallel);
        for (parent, children) in [
            ("Both", ["Left", "Right"]),
            ("Left", ["Timed", "LeftEnd"]),
            ("Right", ["RightStart", "RightEnd"]),
        ] {
            for child in children {
                let state = states.add(child).parent(parent);
                if child == "Timed" {
                    state.every(Duration::from_nanos(PERIOD), |_, _| {});
                    state.after(Duration::from_nanos(TIMEOUT), "LeftEnd");
                    state.after_ticks(TICK_TIMEOUT, "LeftEnd");
                    state.after_with(|_, _| Duration::ZERO, "LeftEnd");
                }
            }
        }
        states.add("History").parent("Both").kind(Kind::DeepHistory);
        states.add("Menu");
        states.add("Help");
        // This rule stores a phase in each visit.
        let outline = states.chart(EnterUpdate).unwrap().outline().clone();
        let words = vec![Word::ZERO; outline.shape.word_count as usize];
        Self { outline, clock: Clock::START, header: Header::FRESH, words }
    }

    /// Both regions are in their first child.
    pub fn in_regions() -> Self {
        let mut fixture = Self::new();
        fixture.enter(&["Both", "Left", "Timed", "Right", "RightStart"]);
        fixture
    }

    pub fn get_id(&self, name: &str) -> StateId {
        self.outline.find(name).unwrap()
    }

    pub fn get_names(&self, states: impl Iterator<Item = StateId>) -> Vec<&str> {
        states.map(|state| self.outline.name(state).as_str()).collect()
    }

    /// The `every`, `after`, `after_ticks` and `after_with` timers of `Timed`.
    pub fn get_timers(&self) -> [EdgeId; 4] {
        let timers = self.outline.node(self.get_id("Timed")).timer_range();
        Vec::from_iter(timers.map(EdgeId)).try_into().unwrap()
    }

    pub fn enter(&mut self, names: &[&str]) {
        for name in names {
            let state = self.get_id(name);
            self.edit().activate(state);
            self.edit().visit(state).begin();
        }
    }

    pub fn tick(&mut self, nanos: u64) {
        self.clock = self.clock.advance(Duration::from_nanos(nanos));
    }

    pub fn view(&self) -> Configuration<'_> {
        Configuration::new(&self.outline, &self.header, &self.words, self.clock)
    }

    pub fn edit(&mut self) -> ConfigurationMut<'_> {
        ConfigurationMut::new(&self.outline, &mut self.header, &mut self.words, self.clock)
    }
}
