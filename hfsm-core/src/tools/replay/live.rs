//! What a live view needs of a recorder: a known beginning, and the recording in parts.

use alloc::string::{String, ToString};
use core::ops::Range;

use super::item::Presence;
use super::{Recorder, export};
use crate::{Outline, StateId};

/// Showing a recording while it grows.
impl Recorder {
    /// Tells a new recorder which states of a running machine are `active` and `suspended`. Without this,
    /// the page infers them from the first tick.
    #[must_use]
    pub fn with_initial_states(
        mut self,
        active: impl IntoIterator<Item = StateId>,
        suspended: impl IntoIterator<Item = StateId>,
    ) -> Self {
        active.into_iter().for_each(|state| self.set_initial_presence(state, Presence::Active));
        suspended
            .into_iter()
            .for_each(|state| self.set_initial_presence(state, Presence::Suspended));
        self
    }

    /// The indices of the steps that it holds. The first step that it recorded has the index 0.
    pub fn step_range(&self) -> Range<u64> {
        self.forgotten.steps..self.forgotten.steps + self.steps as u64
    }

    /// Drops the steps whose indices are not in `range`.
    pub fn retain_steps(&mut self, range: Range<u64>) {
        while self.steps > 0 && self.forgotten.steps < range.start {
            self.forget_oldest();
        }
        while self.step_range().end > range.end
            && let Some(item) = self.items.pop_back()
        {
            self.texts.truncate(self.texts.len() - item.get_text_len());
            self.steps -= usize::from(item.begins_step());
        }
    }

    /// The recording as the JSON that a [`ReplayPage`](crate::ReplayPage) of this version reads.
    ///
    /// # Panics
    ///
    /// May panic if `chart` is not the one that was recorded.
    pub fn json(&self, chart: &Outline, title: &str) -> String {
        export::data(self, chart, title).to_string()
    }
}
