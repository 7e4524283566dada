//! Compares and hashes machines by everything that can affect their later behavior.

mod key;
mod parts;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use core::hash::{Hash, Hasher};

pub(crate) use self::key::Key;
use self::key::KeyEncoder;
#[cfg(feature = "testing")]
pub(crate) use self::parts::{Part, PartVisitor};
pub(crate) use self::parts::{Precision, visit_parts};
use crate::error::describe_held_value;
use crate::{Chart, Definition, Machine, Name, StateId};

/// Writes a behavior's value to a key. Returns `false` if the value has another type.
type DataEncoder = Arc<dyn Fn(&dyn Any, &mut Key) -> bool + Send + Sync>;

/// Compares and hashes machines whose states have data.
///
/// A [`Behavior`](crate::Behavior) need not be `Hash`, so each type that takes up space is registered
/// here. Without such behaviors, [`Machine::is_equivalent`] and [`Machine::stable_hash`] suffice.
///
/// ```
/// use hfsm_core::{Behavior, Comparator, Life, Machine, Own, Statechart, States, Step};
///
/// #[derive(Clone, Hash)]
/// struct Dash { frame_count: u32 }
///
/// impl Behavior<Life, Own<()>> for Dash {
///     fn execute(&mut self, _: Life, _: &mut (), _: &mut Step) {
///         self.frame_count += 1;
///     }
/// }
///
/// let mut states = States::<Life>::new();
/// states.add("Dash").behavior(Dash { frame_count: 0 });
/// let mut local = Machine::new(states.chart(Statechart)?);
/// local.start(&mut ())?;
/// let remote = local.clone();
///
/// let comparator = Comparator::new().data::<Dash>();
/// assert_eq!(comparator.compute_hash(&local, &())?, comparator.compute_hash(&remote, &())?);
/// local.tick(&mut (), Default::default())?;
/// assert!(!comparator.are_equivalent(&local, &remote)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Comparator {
    data_encoders: Vec<DataEncoder>,
}

/// A machine holds state data, or a deferred or delayed event, whose type is not registered for comparison.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "cannot compare {}; register its type with `data` or `data_by` of a `Comparator` or an `Explorer`",
    describe_held_value(state.as_ref())
)]
#[non_exhaustive]
pub struct OpaqueData {
    /// The state that has the data; `None` for an event.
    pub state: Option<Name>,
}

debug_as_display!(OpaqueData);

impl Comparator {
    /// Creates a comparator for which no type of data is registered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compares state data and postponed events of the type `T` by what their `Hash` writes.
    #[must_use]
    pub fn data<T: Hash + 'static>(self) -> Self {
        self.add_encoder(T::hash::<Key>)
    }

    /// Compares behaviors of the type `T` by `get_key`, for a type that is not `Hash`.
    #[must_use]
    pub fn data_by<T: 'static, K: Hash>(
        self,
        get_key: impl Fn(&T) -> K + Send + Sync + 'static,
    ) -> Self {
        self.add_encoder(move |value: &T, key| get_key(value).hash(key))
    }

    /// [`Machine::is_equivalent`] with the registered types of data.
    pub fn are_equivalent<D: Chart, O, P>(
        &self,
        left: &Machine<D, O>,
        right: &Machine<D, P>,
    ) -> Result<bool, OpaqueData> {
        Ok(left.chart().is_same(right.chart()) && self.encode(left)?.0 == self.encode(right)?.0)
    }

    /// [`Machine::stable_hash`] with the registered types of data, and with `context`, which may be `&()`.
    pub fn compute_hash<D: Chart, O>(
        &self,
        machine: &Machine<D, O>,
        context: &impl Hash,
    ) -> Result<u64, OpaqueData> {
        let mut key = self.encode(machine)?;
        context.hash(&mut key);
        Ok(key.finish())
    }

    /// Appends `machine` to `key`. Fails with the first state whose data is not registered.
    #[inline]
    pub(crate) fn write_key<D: Chart, O>(
        &self,
        machine: &Machine<D, O>,
        precision: &impl Precision,
        key: &mut Key,
    ) -> Result<(), OpaqueData> {
        let mut encoder =
            KeyEncoder { key, comparator: self, opaque_state: None, has_opaque_event: false };
        visit_parts(machine, precision, &mut encoder);
        encoder.write_end();
        match encoder.opaque_state {
            Some(state) => Err(OpaqueData { state: Some(machine.outline().name(state).clone()) }),
            None if encoder.has_opaque_event => Err(OpaqueData { state: None }),
            None => Ok(()),
        }
    }

    fn encode<D: Chart, O>(&self, machine: &Machine<D, O>) -> Result<Key, OpaqueData> {
        let mut key = Key(Vec::with_capacity(128));
        self.write_key(machine, &Exact, &mut key).map(|()| key)
    }

    fn add_encoder<T: 'static>(
        mut self,
        encode: impl Fn(&T, &mut Key) + Send + Sync + 'static,
    ) -> Self {
        self.data_encoders.push(Arc::new(move |value, key| {
            value.downcast_ref().map(|value| encode(value, key)).is_some()
        }));
        self
    }
}

impl fmt::Debug for Comparator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparator").finish_non_exhaustive()
    }
}

/// Comparing machines. Both methods fail if a state has data, which needs a [`Comparator`].
impl<D: Chart, O> Machine<D, O> {
    /// Returns `true` if `other` runs the same chart and would behave alike under any input.
    ///
    /// The status, the active and suspended states with their ages, phases and timers, history, the
    /// previous state, the parked request and postponed events count. The observer and the total running time do not.
    pub fn is_equivalent<P>(&self, other: &Machine<D, P>) -> Result<bool, OpaqueData> {
        Comparator::new().are_equivalent(self, other)
    }

    /// Hashes what [`is_equivalent`](Self::is_equivalent) compares, for peers to detect a desync.
    ///
    /// The hash is the same in every process, on every platform and for both forms of a chart. It is
    /// not cryptographic, and does not identify the chart.
    pub fn stable_hash(&self) -> Result<u64, OpaqueData> {
        Comparator::new().compute_hash(self, &())
    }
}

/// Any hook may read any value, so all count.
struct Exact;

impl Precision for Exact {
    const HAS_LATENESS: bool = true;

    fn has_previous(&self) -> bool {
        true
    }

    fn get_max_age(&self, _: StateId) -> i64 {
        i64::MAX
    }

    fn has_tick_count(&self, _: u16) -> bool {
        true
    }
}
