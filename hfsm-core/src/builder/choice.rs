//! Weighted choices, as the builder's user declares them.

use alloc::sync::Arc;
use core::ops::{Deref, DerefMut};
use core::time::Duration;

use super::State;
use crate::{Context, Lifecycle, Step};

pub(super) type NumberHook<C> =
    Arc<dyn Fn(&mut <C as Context>::Of<'_>, &Step<'_, <C as Context>::Event>) -> f32 + Send + Sync>;

pub(super) enum Weight<C: Context> {
    Fixed(f32),
    Computed(NumberHook<C>),
}

impl<C: Context> Clone for Weight<C> {
    fn clone(&self) -> Self {
        match self {
            Self::Fixed(weight) => Self::Fixed(*weight),
            Self::Computed(hook) => Self::Computed(hook.clone()),
        }
    }
}

/// Choices. A switch that names only a parent enters its child with the highest weight, or one at
/// [`random`](Self::random). If no child is available, it enters the parent's default.
///
/// ```
/// # use core::time::Duration;
/// # use hfsm_core::{Life, Machine, Own, Statechart, States};
/// let mut states = States::<Life, Own<f32>>::new();
/// states.add("Attack").after(Duration::from_secs(1), "Attack");
/// states.add("Swipe").parent("Attack").weight(1.0);
/// states.add("Slam").parent("Attack").weight_with(|rage, _| *rage).cooldown(Duration::from_secs(5));
///
/// let mut ogre = Machine::new(states.chart(Statechart)?);
/// ogre.start(&mut 3.0)?;
/// assert!(ogre.is_in("Slam"));
/// ogre.tick(&mut 3.0, Duration::from_secs(1))?;
/// assert!(ogre.is_in("Swipe"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl<L: Lifecycle, C: Context> State<L, C> {
    /// Makes this state a choice of its parent. It is available if `weight` is above zero.
    pub fn weight(&mut self, weight: f32) -> ChoiceOptions<'_, L, C> {
        self.weight = Some(Weight::Fixed(weight));
        ChoiceOptions(self)
    }

    /// [`weight`](Self::weight) that `hook` computes for each choice. Its step is the parent's.
    pub fn weight_with(
        &mut self,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> f32 + Send + Sync + 'static,
    ) -> ChoiceOptions<'_, L, C> {
        self.weight = Some(Weight::Computed(Arc::new(hook)));
        ChoiceOptions(self)
    }

    /// Picks among the available children in proportion to their weights. `hook` returns a random
    /// number from 0 to 1, and is called once for each choice.
    pub fn random(
        &mut self,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> f32 + Send + Sync + 'static,
    ) -> &mut Self {
        self.random = Some(Arc::new(hook));
        self
    }
}

/// The weight that was just given. It derefs to its state, so the chain of calls continues.
pub struct ChoiceOptions<'a, L: Lifecycle, C: Context>(&'a mut State<L, C>);

impl<'a, L: Lifecycle, C: Context> ChoiceOptions<'a, L, C> {
    /// Makes the state unavailable as a choice while it is active, and for `duration` after it exits.
    pub fn cooldown(self, duration: Duration) -> &'a mut State<L, C> {
        self.0.choice_cooldown = Some(duration);
        self.0
    }
}

impl<L: Lifecycle, C: Context> Deref for ChoiceOptions<'_, L, C> {
    type Target = State<L, C>;

    fn deref(&self) -> &State<L, C> {
        self.0
    }
}

impl<L: Lifecycle, C: Context> DerefMut for ChoiceOptions<'_, L, C> {
    fn deref_mut(&mut self) -> &mut State<L, C> {
        self.0
    }
}
