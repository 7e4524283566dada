//! Attaching an observer to one entity's machine.

use std::any::Any;
use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use hfsm_core::{Explainer, Observer, Outline, Record};

/// Reports all that the entity's machine of the chart `D` does to an [`Observer`](hfsm_core::Observer),
/// such as a `Trace`, a `Recorder` or a pair of them, for as long as this component is present.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub struct Observed<D: 'static> {
    /// `None` only while it is lent to the machine.
    pub(crate) observer: Option<BoxedObserver>,
    chart: PhantomData<fn() -> D>,
}

impl<D> Observed<D> {
    /// The component that reports to `observer`.
    pub fn new(observer: impl Observer + Send + Sync + 'static) -> Self {
        Self { observer: Some(Box::new(observer)), chart: PhantomData }
    }

    /// The observer, if it is an `O`.
    pub fn get<O: 'static>(&self) -> Option<&O> {
        (self.observer.as_deref()? as &dyn Any).downcast_ref()
    }

    /// [`get`](Self::get), to drain or to change it.
    pub fn get_mut<O: 'static>(&mut self) -> Option<&mut O> {
        (self.observer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }
}

pub(crate) type BoxedObserver = Box<dyn ErasedObserver>;

/// `Observer` without its constant, which a trait object cannot have.
pub(crate) trait ErasedObserver: Any + Send + Sync {
    fn observe_erased(&mut self, chart: &Outline, record: Record<'_>);
    fn get_erased_explainer(&mut self) -> Option<&mut Explainer>;
}

impl<O: Observer + Send + Sync + 'static> ErasedObserver for O {
    fn observe_erased(&mut self, chart: &Outline, record: Record<'_>) {
        self.observe(chart, record);
    }

    fn get_erased_explainer(&mut self) -> Option<&mut Explainer> {
        self.get_explainer()
    }
}
