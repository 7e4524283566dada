//! A state as the builder's user declares it.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use smallvec::SmallVec;

use super::choice::{NumberHook, Weight};
use super::data::{Cell, Prototype};
use super::edge::Declared;
use super::hook::{Action, Choose, Query};
use super::list::ScopeId;
use super::owned::DataHook;
use super::sequence::StepKind;
use super::{EdgeOptions, To};
use crate::chart::HookSet;
use crate::{
    Behavior, Context, HookResult, Kind, Lifecycle, Name, Named, Own, StateId, Step, Trigger,
};

/// A node of a chart: its name, the link to its parent, its hooks and its edges.
///
/// [`States::add`](crate::States::add) makes one. Hooks of the same kind add up, and run in the order
/// in which they were given, before those of the [`behavior`](Self::behavior).
///
/// ```
/// # use core::time::Duration;
/// # use hfsm_core::{Life, Own, Statechart, States};
/// let mut states = States::<Life, Own<u32>>::new();
/// states.add("Armed");
/// states.add("Reload").parent("Armed")
///     .on(Life::Exit, |ammo, _| *ammo = 6)
///     .after(Duration::from_secs(2), "Ready");
/// states.add("Ready").parent("Armed").when(|ammo, _| *ammo == 0, "Reload");
/// # states.chart(Statechart).unwrap();
/// ```
pub struct State<L: Lifecycle, C: Context = Own<()>> {
    pub(super) name: Name,
    pub(super) former_names: Vec<Name>,
    pub(super) parent: Option<Name>,
    /// The sub-chart that has added it.
    pub(super) scope: ScopeId,
    /// Its parent is the state at which that sub-chart is nested.
    pub(super) is_scope_child: bool,
    /// The sub-chart that is nested at it.
    pub(super) inner_scope: Option<ScopeId>,
    pub(super) kind: Kind,
    pub(super) steps: Vec<(StepKind, Self)>,
    pub(super) weight: Option<Weight<C>>,
    pub(super) choice_cooldown: Option<Duration>,
    pub(super) random: Option<NumberHook<C>>,
    /// By the index of the phase.
    pub(super) phases: Vec<SmallVec<Arc<dyn Action<L, C>>, 1>>,
    pub(super) checks: Vec<Arc<dyn Query<L, C, Option<Name>>>>,
    pub(super) vetoes: Vec<Arc<dyn Query<L, C, bool>>>,
    pub(super) choosers: Vec<Choose<C>>,
    pub(super) behavior: Option<Arc<dyn Prototype<L, C>>>,
    pub(super) data: Option<Arc<dyn DataHook<L, C>>>,
    /// The cell for `data`.
    pub(super) empty_data: Option<Cell>,
    pub(super) has_several_behaviors: bool,
    /// The behavior's name and parameter, if a file has given it.
    pub(super) behavior_call: Option<Name>,
    /// Present if the behavior is saved.
    #[cfg(feature = "serde")]
    pub(super) codec: Option<crate::codec::Codec>,
    pub(super) edges: Vec<Declared<L, C>>,
}

/// The state's place in the tree.
impl<L: Lifecycle, C: Context> State<L, C> {
    /// A top-level state with no hooks, for [`States::insert`](crate::States::insert).
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            former_names: Vec::new(),
            parent: None,
            scope: ScopeId::default(),
            is_scope_child: false,
            inner_scope: None,
            kind: Kind::Plain,
            steps: Vec::new(),
            weight: None,
            choice_cooldown: None,
            random: None,
            phases: Vec::new(),
            checks: Vec::new(),
            vetoes: Vec::new(),
            choosers: Vec::new(),
            behavior: None,
            data: None,
            empty_data: None,
            has_several_behaviors: false,
            behavior_call: None,
            #[cfg(feature = "serde")]
            codec: None,
            edges: Vec::new(),
        }
    }

    /// The state's name, which is unique in its chart or sub-chart.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The name of the parent, or `None` at the top level.
    pub fn parent_name(&self) -> Option<&Name> {
        self.parent.as_ref()
    }

    /// Puts this state inside `parent`, which may be added before or after it.
    pub fn parent(&mut self, parent: impl Named) -> &mut Self {
        (self.parent, self.is_scope_child) = (Some(Name::copied(parent.name())), false);
        self
    }

    /// Adds names that this state had in earlier charts, so that saves and live machines that use one
    /// continue here. They are not valid as targets or parents.
    pub fn former_names(&mut self, names: impl IntoIterator<Item: Into<Name>>) -> &mut Self {
        self.former_names.extend(names.into_iter().map(Into::into));
        self
    }

    /// Makes this a parallel, final or history state.
    pub fn kind(&mut self, kind: Kind) -> &mut Self {
        self.kind = kind;
        self
    }

    /// Names the default: the descendant to enter when a switch names only this state, or one per
    /// region. Without it, that is the first child. On history, it is the target for the first visit.
    pub fn start(&mut self, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        self.edges.retain(|edge| edge.trigger != Trigger::Default);
        self.edge(Trigger::Default, target)
    }
}

/// Hooks.
impl<L: Lifecycle, C: Context> State<L, C> {
    /// Runs `hook` whenever this state gets `phase`.
    pub fn on<R: HookResult<C::Event>>(
        &mut self,
        phase: L,
        hook: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.phases.resize_with(L::ALL.len(), SmallVec::new);
        self.phases[phase.index()].push(Arc::new(hook));
        self
    }

    /// Gives this state the hooks of `behavior`, and each visit a fresh copy of it as its data.
    /// A state has one behavior, so a second is a [`BuildError`](crate::BuildError).
    pub fn behavior(&mut self, behavior: impl Behavior<L, C>) -> &mut Self {
        self.has_several_behaviors |=
            self.behavior.replace(Arc::new(behavior)).is_some() || self.data.is_some();
        self
    }

    /// [`behavior`](Self::behavior) whose value goes into a [`Save`](crate::Save). A behavior
    /// without fields needs no saving.
    #[cfg(feature = "serde")]
    pub fn saved_behavior<B>(&mut self, behavior: B) -> &mut Self
    where
        B: Behavior<L, C> + serde::Serialize + serde::de::DeserializeOwned,
    {
        const SAME_TYPE: &str = "a state's codec is made with its behavior";
        self.behavior(behavior).codec = Some(crate::codec::Codec {
            encode: |value| crate::codec::encode::<B>(value.downcast_ref().expect(SAME_TYPE)),
            decode: |value, bytes| {
                crate::behavior::load_behavior::<L, C, B>(
                    value.downcast_mut().expect(SAME_TYPE),
                    bytes,
                )
            },
        });
        self
    }

    /// Asks `hook` for the next state on every tick, after this state's edges.
    pub fn check<N: Into<Name>>(
        &mut self,
        hook: impl Fn(&C::Of<'_>, &Step<'_, C::Event>) -> Option<N> + Send + Sync + 'static,
    ) -> &mut Self {
        self.checks.push(Arc::new(move |cx: &C::Of<'_>, step: &Step<'_, C::Event>| {
            hook(cx, step).map(Into::into)
        }));
        self
    }

    /// Declares a state that this one's hooks may name, so that it is validated and drawn.
    pub fn may_switch_to(&mut self, target: impl Named) -> &mut Self {
        self.edge(Trigger::Hook, target);
        self
    }

    /// Vetoes any switch that would leave this state while `hook` returns `false`.
    pub fn can_exit(
        &mut self,
        hook: impl Fn(&C::Of<'_>, &Step<'_, C::Event>) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.vetoes.push(Arc::new(hook));
        self
    }

    /// Asks `hook` which descendant to enter when a switch names only this state. `None` picks the default.
    pub fn choose<N: Into<Name>>(
        &mut self,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> Option<N> + Send + Sync + 'static,
    ) -> &mut Self {
        self.choosers.push(Arc::new(move |cx, step| hook(cx, step).map(Into::into)));
        self
    }

    #[cfg(feature = "toml")]
    pub(crate) fn set_behavior_call(&mut self, call: Name) {
        self.behavior_call = Some(call);
    }

    pub(super) fn hooks_for(&self, phase: L) -> &[Arc<dyn Action<L, C>>] {
        self.phases.get(phase.index()).map_or(&[], |hooks| hooks)
    }

    pub(super) fn hook_set(&self) -> HookSet {
        let behaves = self.behavior.is_some();
        HookSet {
            executes: behaves || !self.phases.is_empty(),
            updates: behaves || !self.hooks_for(L::UPDATE).is_empty(),
            checks: behaves || !self.checks.is_empty(),
            vetoes: behaves || !self.vetoes.is_empty(),
            chooses: behaves || !self.choosers.is_empty(),
            data: self.data.is_some()
                || self.behavior.as_ref().is_some_and(|behavior| behavior.value().is_some()),
        }
    }
}

/// Edges.
impl<L: Lifecycle, C: Context> State<L, C> {
    /// Goes to `target` on a tick on which `condition` holds, unless `target` is active already.
    #[track_caller]
    pub fn when(
        &mut self,
        condition: impl Fn(&C::Of<'_>, &Step<'_, C::Event>) -> bool + Send + Sync + 'static,
        target: impl Into<To>,
    ) -> EdgeOptions<'_, L, C> {
        let mut options = self.edge(Trigger::When, target).guard(condition);
        options.edge().location = Some(core::panic::Location::caller());
        options
    }

    /// Goes to `target` on the first tick at or past `delay` in this state.
    pub fn after(&mut self, delay: Duration, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        self.edge(Trigger::After(delay), target)
    }

    /// Goes to `target` on the `ticks`-th tick in this state.
    pub fn after_ticks(&mut self, ticks: u32, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        self.edge(Trigger::AfterTicks(ticks), target)
    }

    /// [`after`](Self::after) with a delay that is computed on each visit, just after the first phase.
    #[track_caller]
    pub fn after_with<F>(&mut self, delay: F, target: impl Into<To>) -> EdgeOptions<'_, L, C>
    where
        F: Fn(&mut C::Of<'_>, &Step<'_, C::Event>) -> Duration + Send + Sync + 'static,
    {
        let mut options = self.edge(Trigger::AfterComputed, target).label_by_hook::<F>();
        options.edge().delay = Some(Arc::new(delay));
        options
    }

    /// Runs `action` once for each `period` spent in this state, without drift.
    pub fn every<R: HookResult<C::Event>>(
        &mut self,
        period: Duration,
        action: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>) -> R + Send + Sync + 'static,
    ) -> EdgeOptions<'_, L, C> {
        self.edge(Trigger::Every(period), To::STAY).action(action)
    }

    /// Goes to `target` on an event that equals `event`.
    pub fn on_event(&mut self, event: C::Event, target: impl Into<To>) -> EdgeOptions<'_, L, C>
    where
        C::Event: PartialEq,
    {
        let label = alloc::format!("{event:?}");
        self.on_match(move |sent| *sent == event, target).label(label)
    }

    /// Goes to `target` on any event that `pattern` accepts, such as `|e| matches!(e, Hit { .. })`.
    /// Guards, actions and the entered states read it with [`Step::event`].
    #[track_caller]
    pub fn on_match<F>(&mut self, pattern: F, target: impl Into<To>) -> EdgeOptions<'_, L, C>
    where
        F: Fn(&C::Event) -> bool + Send + Sync + 'static,
    {
        let mut options = self.edge(Trigger::Event, target).label_by_hook::<F>();
        options.edge().guards.push(Arc::new(move |_: &C::Of<'_>, step: &Step<'_, C::Event>| {
            step.event().is_some_and(&pattern)
        }));
        options
    }

    /// Goes to `target` when this state reaches a final child, or all its regions do.
    pub fn on_done(&mut self, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        self.edge(Trigger::Done(StateId::ROOT), target)
    }

    /// [`on_done`](Self::on_done) for another state, such as a neighbouring region. For a final
    /// `state`, the edge fires when that is the final child that its parent reaches.
    pub fn on_done_of(
        &mut self,
        state: impl Named,
        target: impl Into<To>,
    ) -> EdgeOptions<'_, L, C> {
        let mut options = self.on_done(target);
        options.edge().awaits = Some(Name::copied(state.name()));
        options
    }

    /// Goes to `target` as soon as the edge's [`guard`](EdgeOptions::guard) allows, within the same
    /// call. This is SCXML's eventless transition.
    pub fn always(&mut self, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        self.edge(Trigger::Always, target)
    }

    /// Defers the events for which `pattern` returns `true`: each is offered again, oldest first, once the
    /// active states have changed. It is dropped if `timeout`, a `Duration` or `None`, passes before that.
    ///
    /// This counts as an event edge, so a deeper state's edge or an earlier one takes the event first.
    #[track_caller]
    pub fn defer<F>(
        &mut self,
        pattern: F,
        timeout: impl Into<Option<Duration>>,
    ) -> EdgeOptions<'_, L, C>
    where
        F: Fn(&C::Event) -> bool + Send + Sync + 'static,
    {
        let timeout = timeout.into();
        let mut options =
            self.on_match(pattern, To::STAY).action(move |_, step| step.defer(timeout));
        options.edge().defers = true;
        options
    }

    fn edge(&mut self, trigger: Trigger, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        let index = self.edges.len();
        self.edges.push(Declared::new(trigger, target.into()));
        EdgeOptions(self, index)
    }
}

impl<L: Lifecycle, C: Context> Clone for State<L, C> {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            former_names: self.former_names.clone(),
            parent: self.parent.clone(),
            steps: self.steps.clone(),
            weight: self.weight.clone(),
            random: self.random.clone(),
            phases: self.phases.clone(),
            checks: self.checks.clone(),
            vetoes: self.vetoes.clone(),
            choosers: self.choosers.clone(),
            behavior: self.behavior.clone(),
            behavior_call: self.behavior_call.clone(),
            data: self.data.clone(),
            empty_data: self.empty_data.clone(),
            edges: self.edges.clone(),
            ..*self
        }
    }
}

impl<L: Lifecycle, C: Context> fmt::Debug for State<L, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("State").field("name", &self.name))
            .field("parent", &self.parent)
            .field("kind", &self.kind)
            .finish_non_exhaustive()
    }
}
