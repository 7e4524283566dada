//! Turns sub-charts, sequences and weights into plain states, edges and hooks, before validation.

mod choice;
mod scope;
mod sequence;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{Mistake, State, States};
use crate::{Context, Flaw, Lifecycle};

/// A list in which every name is a full name, and no state has steps or a weight.
pub(super) struct Lowered<'a, L: Lifecycle, C: Context> {
    pub states: Cow<'a, States<L, C>>,
    /// The indices of each state whose name begins with that of its scope, after that of the scope.
    pub qualified_states: Vec<(usize, usize)>,
    pub mistakes: Vec<Mistake>,
}

/// `first_phase` is that of the chart's rule.
pub(super) fn lower<L: Lifecycle, C: Context>(
    states: &States<L, C>,
    first_phase: L,
) -> Lowered<'_, L, C> {
    let mut lowered = Lowered {
        states: Cow::Borrowed(states),
        qualified_states: Vec::new(),
        mistakes: Vec::new(),
    };
    let has_any =
        |predicate: fn(&State<L, C>) -> bool| states.iter().chain([&states.root]).any(predicate);
    if states.list.has_scopes() {
        lowered.qualify_names();
    }
    if has_any(|state| state.weight.is_some() || state.random.is_some()) {
        lowered.lower_choices();
    }
    if has_any(|state| !state.steps.is_empty()) {
        lowered.lower_sequences(first_phase);
    }
    lowered
}

fn describe_flaw<L: Lifecycle, C: Context>(state: &State<L, C>, flaw: Flaw) -> Mistake {
    Mistake::Flawed { state: state.name().clone(), edge: None, flaw }
}
