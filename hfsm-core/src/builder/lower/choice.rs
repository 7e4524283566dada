//! Gives each parent of weighted children a `choose` hook.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{Lowered, describe_flaw};
use crate::builder::State;
use crate::builder::choice::Weight;
use crate::{Context, Flaw, Kind, Lifecycle, Name};

impl<L: Lifecycle, C: Context> Lowered<'_, L, C> {
    pub(super) fn lower_choices(&mut self) {
        let states = self.states.to_mut();
        // By parent, with an item for each of its children.
        let mut weights = BTreeMap::<Option<Name>, Vec<Option<Weight<C>>>>::new();
        for state in states.list.iter() {
            weights.entry(state.parent.clone()).or_default().push(state.weight.clone());
            let flaw = match state.weight {
                Some(_) if state.kind.is_history() => Some(Flaw::MisplacedWeight),
                Some(Weight::Fixed(weight)) if !(0.0..f32::INFINITY).contains(&weight) => {
                    Some(Flaw::InvalidWeight)
                }
                _ => None,
            };
            self.mistakes.extend(flaw.map(|flaw| describe_flaw(state, flaw)));
        }
        if states.root.weight.is_some() {
            self.mistakes.push(describe_flaw(&states.root, Flaw::MisplacedWeight));
        }

        let named =
            states.list.as_mut_vec().iter_mut().map(|state| (Some(state.name().clone()), state));
        for (name, state) in named.chain([(None, &mut states.root)]) {
            let weights =
                weights.remove(&name).filter(|weights| weights.iter().any(Option::is_some));
            match weights {
                Some(_) if state.kind == Kind::Parallel => {
                    self.mistakes.push(describe_flaw(state, Flaw::WeightedRegions));
                }
                Some(weights) => add_chooser(state, weights),
                None if state.random.is_some() => {
                    self.mistakes.push(describe_flaw(state, Flaw::NoWeights));
                }
                None => {}
            }
        }
    }
}

fn add_chooser<L: Lifecycle, C: Context>(state: &mut State<L, C>, weights: Vec<Option<Weight<C>>>) {
    let random = state.random.clone();
    state.choosers.push(Arc::new(move |cx, step| {
        let mut values = SmallVec::<f32, 32>::new();
        values.extend(weights.iter().map(|weight| match weight {
            None => 0.0,
            Some(Weight::Fixed(weight)) => *weight,
            Some(Weight::Computed(hook)) => hook(cx, step),
        }));
        step.choose_by_weight(&mut values, random.as_ref().map(|hook| hook(cx, step)))
    }));
}
