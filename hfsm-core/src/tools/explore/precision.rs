//! Which ages and counts distinguish situations.
//!
//! An age grows with every tick, so a search that compared all ages would never end. But a value that
//! nothing reads cannot affect a run. The search therefore ignores ages and the previous state, logs each
//! read of them, and starts again when one is read for the first time.

use alloc::vec::Vec;
use core::cell::OnceCell;
use core::time::Duration;

use crate::compare::Precision;
use crate::program::Program;
use crate::runtime::{Read, ReadLog, to_nanos};
use crate::{Chart, Definition, Effect, Lifecycle, StateId};

/// A rule that keeps a phase for this many ticks, and at each power of two above, keeps it for ever.
const PROBED_TICK_COUNT: u32 = 100_000;

pub(super) struct SearchPrecision<D: Chart> {
    chart: D::Definition,
    has_previous: bool,
    /// By the index of the state; zero if its age is not read.
    max_ages: Vec<i64>,
    /// By the index of the phase. Lazy, since a rule may panic for a phase that it never gets.
    has_tick_counts: Vec<OnceCell<bool>>,
}

impl<D: Chart> SearchPrecision<D> {
    pub fn new(chart: &D::Definition, reads: &ReadLog, max_age: Duration) -> Self {
        let outline = chart.outline();
        let has_revert = outline.edges().any(|edge| outline.edge(edge).effect() == Effect::Revert);
        let get_max_age =
            |state| if reads.contains(Read::Age(state)) { to_nanos(max_age) as i64 } else { 0 };
        Self {
            chart: chart.clone(),
            has_previous: has_revert || reads.contains(Read::Previous),
            max_ages: outline.states().map(get_max_age).collect(),
            has_tick_counts: alloc::vec![OnceCell::new(); D::Life::ALL.len()],
        }
    }
}

impl<D: Chart> Precision for SearchPrecision<D> {
    const HAS_LATENESS: bool = false;

    #[inline]
    fn has_previous(&self) -> bool {
        self.has_previous
    }

    #[inline]
    fn get_max_age(&self, state: StateId) -> i64 {
        self.max_ages[state.index()]
    }

    fn has_tick_count(&self, phase_index: u16) -> bool {
        *self.has_tick_counts[usize::from(phase_index)].get_or_init(|| {
            let phase = D::Life::ALL[usize::from(phase_index)];
            let powers = (PROBED_TICK_COUNT.ilog2() + 1..u32::BITS).map(|exponent| 1 << exponent);
            let mut counts = (1..=PROBED_TICK_COUNT).chain(powers);
            counts.any(|count| self.chart.program().advance(phase, count) != phase)
        })
    }
}
