//! What the hooks that sequences and weights are lowered to ask of a step.

use super::Step;
use crate::chart::{CountdownKind, StateId};
use crate::name::Name;

#[doc(hidden)]
impl<E> Step<'_, E> {
    /// The `choose` hook of a state whose children have weights. `weights` has one item for each
    /// child. With `random`, from 0 to 1, the pick is proportional; without, it is the highest.
    pub fn choose_by_weight(&self, weights: &mut [f32], random: Option<f32>) -> Option<Name> {
        let outline = self.configuration.outline();
        for (weight, child) in weights.iter_mut().zip(outline.children(self.state)) {
            if self.is_cooling_down(child) {
                *weight = 0.0;
            }
        }
        let child = outline.children(self.state).nth(select_index(weights, random)?)?;
        Some(outline.name(child).clone())
    }

    /// Returns `true` if the sequence of this step has had the event of its `wait_for` number `index`.
    #[inline]
    pub fn has_received(&self, index: usize) -> bool {
        let outline = self.configuration.outline();
        let sequence = outline.node(self.state).parent;
        (outline.get_owned_countdowns(sequence))
            .filter(|countdown| countdown.kind == CountdownKind::Latch)
            .nth(index)
            .is_some_and(|latch| !self.configuration.visit(sequence).is_available(latch))
    }

    /// A choice is made before anything exits, so the cooldown of an active `state` is yet to start.
    fn is_cooling_down(&self, state: StateId) -> bool {
        let configuration = self.configuration;
        configuration.outline().get_countdowns(state, None).any(|cooldown| {
            if configuration.is_active(state) || self.find_frame(state).is_some() {
                return !cooldown.duration.is_zero();
            }
            !configuration.visit(StateId::ROOT).is_available(cooldown)
        })
    }
}

/// `None` if no weight is above zero.
fn select_index(weights: &[f32], random: Option<f32>) -> Option<usize> {
    let candidates = weights.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0);
    let total: f32 = candidates.clone().map(|(_, weight)| weight).sum();
    let Some(random) = random.filter(|_| total.is_finite()) else {
        let highest = candidates.reduce(|best, next| if next.1 > best.1 { next } else { best });
        return highest.map(|(index, _)| index);
    };
    let (mut remainder, mut selected) = (random * total, None);
    for (index, weight) in candidates {
        selected = Some(index);
        remainder -= weight;
        if remainder < 0.0 {
            break;
        }
    }
    selected
}

#[cfg(test)]
mod tests {
    use super::select_index;

    #[test]
    fn a_random_pick_is_proportional_and_skips_unavailable_weights() {
        let weights = [1.0, 0.0, f32::NAN, 3.0, -1.0];
        let picks = [-1.0, 0.0, 0.249, 0.25, 0.999, 1.0, f32::NAN]
            .map(|random| select_index(&weights, Some(random)));
        assert_eq!(picks, [0, 0, 0, 3, 3, 3, 3].map(Some));
    }

    #[test]
    fn the_first_of_the_highest_weights_wins() {
        assert_eq!(select_index(&[1.0, 2.0, 2.0], None), Some(1));
        assert_eq!(select_index(&[1.0, f32::INFINITY, 2.0], Some(0.0)), Some(1));
        assert_eq!(select_index(&[0.0, f32::NAN], None), None);
    }
}
