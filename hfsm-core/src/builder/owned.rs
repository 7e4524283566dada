//! Data that a state of a built chart makes on entry and drops on exit.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::State;
use super::data::Cell;
use super::hook::BoundActions;
use crate::chart::StateId;
use crate::program::create_link;
use crate::runtime::Owned;
use crate::step::with_hook_step;
use crate::{Context, Lifecycle, Step};

const SAME_TYPE: &str = "a state's cell is made with its hook";

/// Reaches into an [`Owned`] whose type is erased.
pub(crate) struct OwnedAccess {
    pub get: fn(&dyn Any) -> Option<&dyn Any>,
    pub get_mut: fn(&mut dyn Any) -> Option<&mut dyn Any>,
    pub can_clone: fn(&dyn Any) -> bool,
}

/// A hook that builds a state's data.
pub(crate) trait DataHook<L: Lifecycle, C: Context>: Send + Sync {
    /// `cell` is where a machine keeps the data.
    fn bind(self: Arc<Self>, state: StateId, cell: usize) -> BoundActions<L, C>;
}

impl<L: Lifecycle, C: Context, T: Any, F> DataHook<L, C> for F
where
    F: Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> Result<T, C::Event> + Send + Sync + 'static,
{
    fn bind(self: Arc<Self>, state: StateId, cell: usize) -> BoundActions<L, C> {
        create_link(
            move |runtime, transition, cx| {
                with_hook_step(runtime, state, transition, |step, data| {
                    let value =
                        self(cx, &mut step.with_data(data)).map_err(|event| step.fail(event));
                    get_owned::<T>(&mut *data.as_mut_slice()[cell].value).value = value.ok();
                });
                None
            },
            None,
        )
    }
}

fn get_owned<T: Any>(value: &mut dyn Any) -> &mut Owned<T> {
    value.downcast_mut().expect(SAME_TYPE)
}

impl<L: Lifecycle, C: Context> State<L, C> {
    /// Gives the state data that `hook` builds on each entry, before the first phase, and that is dropped
    /// on exit. Hooks reach it with [`Step::data`] and [`Step::data_mut`].
    ///
    /// An error of `hook` [fails](Step::fail) the entry. A state has data or a behavior, not both.
    pub fn data<T: Send + Sync + 'static>(
        &mut self,
        hook: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> Result<T, C::Event>
        + Send
        + Sync
        + 'static,
    ) -> DataOptions<'_, L, C, T> {
        let access = &OwnedAccess {
            get: |value| Some(value.downcast_ref::<Owned<T>>()?.value.as_ref()?),
            get_mut: |value| Some(get_owned::<T>(value).value.as_mut()?),
            can_clone: |value| value.downcast_ref().is_none_or(Owned::<T>::can_clone),
        };
        let value = Box::new(Owned::<T> { value: None, clone_value: None });
        self.has_several_behaviors |= self.behavior.is_some() || self.data.is_some();
        self.data = Some(Arc::new(hook));
        self.empty_data = Some(Cell { state: StateId::ROOT, value, owned: Some(access) });
        DataOptions(self, PhantomData)
    }

    /// What a machine holds for this state, whose id is `state`, outside its visits.
    pub(super) fn create_cell(&self, state: StateId) -> Option<Cell> {
        match self.behavior.as_ref().and_then(|behavior| behavior.value()) {
            Some(value) => Some(Cell { state, value: value.duplicate(), owned: None }),
            None => Some(Cell { state, ..self.empty_data.clone()? }),
        }
    }
}

/// The data of the type `T` that was just declared. It derefs to its state, so the chain of calls continues.
pub struct DataOptions<'a, L: Lifecycle, C: Context, T>(&'a mut State<L, C>, PhantomData<T>);

impl<L: Lifecycle, C: Context, T: Send + Sync + 'static> DataOptions<'_, L, C, T> {
    /// Lets a machine be cloned while it holds this data.
    pub fn cloned(self) -> Self
    where
        T: Clone,
    {
        let cell = self.0.empty_data.as_mut().expect(SAME_TYPE);
        get_owned::<T>(&mut *cell.value).clone_value = Some(T::clone);
        self
    }

    /// Lets a machine be saved while it holds this data.
    #[cfg(feature = "serde")]
    pub fn saved(self) -> Self
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.0.codec = Some(crate::codec::Codec {
            encode: |value| value.downcast_ref::<Owned<T>>().expect(SAME_TYPE).encode(),
            decode: |value, bytes| get_owned::<T>(value).decode(bytes),
        });
        self
    }
}

impl<L: Lifecycle, C: Context, T> Deref for DataOptions<'_, L, C, T> {
    type Target = State<L, C>;

    fn deref(&self) -> &State<L, C> {
        self.0
    }
}

impl<L: Lifecycle, C: Context, T> DerefMut for DataOptions<'_, L, C, T> {
    fn deref_mut(&mut self) -> &mut State<L, C> {
        self.0
    }
}
