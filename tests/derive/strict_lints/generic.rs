//! Generic charts. This module is inside `strict_lints`, so their output must raise no lint either.

use std::marker::PhantomData;
use std::time::Duration;

use hfsm_core::{Behavior, Chart, Crowd, Life, Machine, Own, Statechart, Step};

/// A source of samples.
pub trait Bus: Send + Sync {
    /// The next sample.
    fn read(&mut self) -> u8;
}

impl Bus for u8 {
    fn read(&mut self) -> u8 {
        *self += 1;
        *self
    }
}

impl Bus for Vec<u8> {
    fn read(&mut self) -> u8 {
        self.pop().unwrap_or(0)
    }
}

/// Collects `N` samples. It is `Clone` and `Default` even if `B` is neither.
struct Samples<B, const N: usize>(Vec<u8>, PhantomData<fn(B)>);

impl<B, const N: usize> Default for Samples<B, N> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<B, const N: usize> Clone for Samples<B, N> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<B: Bus + 'static, const N: usize> Behavior<Life, Own<B>> for Samples<B, N> {
    fn execute(&mut self, phase: Life, bus: &mut B, step: &mut Step<'_>) {
        if phase == Life::Update {
            self.0.push(bus.read());
            if self.0.len() == N {
                step.switch(Sampler::Full);
            }
        }
    }
}

/// The states of [`Driver`].
#[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
#[chart(generic = Driver<B: Bus, const N: usize>, context = Own<B>, rule = Statechart)]
pub enum Sampler {
    /// Reads one sample per tick.
    #[state(behavior = Samples<B, N>)]
    Sampling,
    /// Discards `N` samples.
    #[state(on(Life::Enter, |bus, _| (0..N).for_each(|_| _ = B::read(bus))))]
    Full,
}

#[test]
fn hooks_and_behaviors_use_the_type_and_const_parameters() {
    let (mut machine, mut bus) = (Machine::<Driver<u8, 2>>::default(), 0);
    machine.tick(&mut bus, Duration::ZERO).unwrap();
    assert_eq!(machine.data::<Samples<u8, 2>>(Sampler::Sampling).unwrap().0, [1]);
    machine.tick(&mut bus, Duration::ZERO).unwrap();
    assert_eq!((machine.leaf(), bus), (Some(Sampler::Full), 4));

    let (mut machine, mut bus) = (Machine::new(Sampler::chart::<Vec<u8>, 1>()), vec![7, 8, 9]);
    machine.tick(&mut bus, Duration::ZERO).unwrap();
    assert_eq!((machine.leaf(), bus), (Some(Sampler::Full), vec![7]));
}

#[test]
fn a_generic_chart_runs_in_a_crowd() {
    let mut crowd = Crowd::new(Sampler::chart::<u8, 2>());
    let first = crowd.spawn(0);
    crowd.tick(&(), Duration::ZERO).unwrap();
    let second = crowd.spawn(100);
    crowd.tick(&(), Duration::ZERO).unwrap();
    assert_eq!(Vec::from_iter(&crowd), [(first, &4), (second, &101)]);
    assert_eq!(Vec::from_iter(crowd.in_state(Sampler::Full)), [first]);
}

#[test]
fn a_chart_may_have_only_a_const_parameter_with_a_default() {
    #[derive(Chart, Clone, Copy, PartialEq, Eq, Debug)]
    #[chart(generic = Limited<const MAX: u8 = 3>, context = Own<u8>, rule = Statechart)]
    enum Level {
        #[state(when(|level, _| *level > MAX, High))]
        Low,
        High,
    }

    let (mut default, mut raised) =
        (Machine::<Limited>::default(), Machine::<Limited<4>>::default());
    default.tick(&mut 4, Duration::ZERO).unwrap();
    raised.tick(&mut 4, Duration::ZERO).unwrap();
    assert_eq!((default.leaf(), raised.leaf()), (Some(Level::High), Some(Level::Low)));
}
