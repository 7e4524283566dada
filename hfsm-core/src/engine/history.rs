//! Recording history: one leaf per lane, from which both shallow and deep history are restored.

use super::Interpreter;
use crate::chart::{Features, StateId};
use crate::observer::Observer;
use crate::program::Program;
use crate::runtime::{ConfigurationMut, QueueAccess, Runtime};

impl<P: Program, O: Observer> Interpreter<'_, P, O> {
    /// Records the leaves of each parent with history in `exit_states`. An edge may exit a parent and
    /// enter it again through its history, so this comes before the entry set is computed.
    #[inline]
    pub(super) fn record_history(&mut self, exit_states: &[StateId]) {
        self.for_each_history_parent(exit_states, record_leaves);
    }

    /// Undoes [`record_history`](Self::record_history) for a transition that has failed.
    #[inline]
    pub(super) fn restore_history(&mut self, exit_states: &[StateId]) {
        self.for_each_history_parent(exit_states, |runtime, parent| {
            runtime.configuration_mut().restore_history(parent)
        });
    }

    #[inline]
    fn for_each_history_parent(
        &mut self,
        states: &[StateId],
        body: impl Fn(&mut Runtime<'_, P>, StateId),
    ) {
        let outline = self.outline();
        if uses!(P, outline, HISTORY) {
            for &parent in
                states.iter().filter(|&&state| outline.node(state).has(Features::HISTORY))
            {
                body(&mut self.runtime, parent);
            }
        }
    }
}

/// A push inside `parent` is recorded as if popped: the pushed state, restored without what it
/// suspended, would have nothing to return to.
fn record_leaves<P: Program>(runtime: &mut Runtime<'_, P>, parent: StateId) {
    let outline = runtime.program.outline();
    let stack = runtime.queues.view_stack(outline);
    let mut configuration =
        ConfigurationMut::new(outline, runtime.header, runtime.words.as_mut(), runtime.call.clock);
    configuration.back_up_history(parent);
    let own_frame = stack.find_suspended(parent);
    for lane in outline.node(parent).lane_range() {
        let leaf =
            own_frame.map_or_else(|| configuration.view().leaf(lane), |frame| frame.leaf(lane));
        configuration.record_leaf(parent, lane, leaf);
    }
    for frame in stack.frames_inside(parent) {
        let recorded =
            configuration.view().recorded_leaf(parent, outline.node(frame.pushed()).lane.into());
        if outline.contains(frame.pushed(), recorded) {
            for lane in outline.node(frame.parent()).lane_range() {
                configuration.record_leaf(parent, lane, frame.leaf(lane));
            }
        }
    }
}
