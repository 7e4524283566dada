//! The hooks that a program offers to its chart files.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;
use core::time::Duration;

use serde::de::DeserializeOwned;

use super::parameter::Misfit;
use super::value::Value;
use crate::{Behavior, Context, HookResult, Lifecycle, Name, Own, State, States, Step};

type Cx<'a, C> = <C as Context>::Of<'a>;
type StepOf<'a, C> = Step<'a, <C as Context>::Event>;

// Hooks with their parameters bound.
pub(super) type Action<C> =
    Box<dyn Fn(&mut Cx<C>, &mut StepOf<C>) -> Result<(), <C as Context>::Event> + Send + Sync>;
pub(super) type Condition<C> = Box<dyn Fn(&Cx<C>, &StepOf<C>) -> bool + Send + Sync>;
pub(super) type Pattern<C> = Box<dyn Fn(&<C as Context>::Event) -> bool + Send + Sync>;
pub(super) type Delay<C> = Box<dyn Fn(&mut Cx<C>, &StepOf<C>) -> Duration + Send + Sync>;
pub(super) type Number<C> = Box<dyn Fn(&mut Cx<C>, &StepOf<C>) -> f32 + Send + Sync>;
pub(super) type Attach<L, C> = Box<dyn FnOnce(&mut State<L, C>)>;

type Bind<H> = Box<dyn Fn(&Value) -> Result<H, Misfit> + Send + Sync>;

pub(super) type Logger<C> = Arc<dyn Fn(&mut Cx<C>, &StepOf<C>, &str) + Send + Sync>;

/// The [`Registry`] method that supplies a hook. It displays as the noun that messages use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum HookKind {
    /// [`Registry::action`].
    Action,
    /// [`Registry::condition`].
    Condition,
    /// [`Registry::event`], or [`Registry::named_events`] for all of them.
    Event,
    /// [`Registry::delay`].
    Delay,
    /// [`Registry::check`].
    #[strum(to_string = "`check` hook")]
    Check,
    /// [`Registry::choose`].
    #[strum(to_string = "`choose` hook")]
    Choose,
    /// [`Registry::behavior`].
    Behavior,
    /// [`Registry::number`].
    Number,
}

/// The conversions between an event and its name.
pub(super) struct EventNames<E> {
    pub get_name: fn(&E) -> &str,
    pub parse: fn(&str) -> Option<E>,
}

/// The registered hooks of one kind.
pub(super) struct Shelf<H> {
    pub kind: HookKind,
    pub hooks: BTreeMap<String, Bind<H>>,
}

impl<H> Shelf<H> {
    fn new(kind: HookKind) -> Self {
        Self { kind, hooks: BTreeMap::new() }
    }

    fn add<P: DeserializeOwned, F: Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: F,
        bind: impl Fn(Arc<F>, P) -> H + Send + Sync + 'static,
    ) {
        let hook = Arc::new(hook);
        let bind = move |value: &Value| Ok(bind(Arc::clone(&hook), value.to()?));
        self.hooks.insert(name.into(), Box::new(bind));
    }
}

/// The hooks that a [`ChartFile`](crate::ChartFile) may name.
///
/// A hook's last argument is its parameter: any type that serde can read, or `()` for none. The file
/// writes `"name"` or `{ name = parameter }`, and the parameter is read once, when the chart is built.
/// A [`Duration`] in it is written like a delay, as `"1.5s"`.
///
/// Each kind of hook has its own names. Registering a name again replaces the hook.
///
/// ```
/// use hfsm_core::{Life, Own, Registry};
///
/// struct Guard { x: f32, hp: i32 }
///
/// #[derive(Debug)]
/// enum Event { Noise, Hit { damage: i32 } }
///
/// let mut hooks = Registry::<Life, Own<Guard, Event>>::new();
/// hooks
///     .action("heal", |guard, _, ()| guard.hp = 100)
///     .action("walk", |guard, step, speed: &f32| guard.x += speed * step.dt().as_secs_f32())
///     .condition("hp_below", |guard, _, hp: &i32| guard.hp < *hp)
///     .event("Noise", |event, ()| matches!(event, Event::Noise))
///     .event("Hit", |event, min: &i32| matches!(event, Event::Hit { damage } if damage >= min));
/// ```
pub struct Registry<L: Lifecycle, C: Context = Own<()>> {
    pub(super) actions: Shelf<Action<C>>,
    pub(super) conditions: Shelf<Condition<C>>,
    pub(super) events: Shelf<Pattern<C>>,
    pub(super) delays: Shelf<Delay<C>>,
    pub(super) numbers: Shelf<Number<C>>,
    pub(super) checks: Shelf<Attach<L, C>>,
    pub(super) choosers: Shelf<Attach<L, C>>,
    pub(super) behaviors: Shelf<Attach<L, C>>,
    pub(super) event_names: Option<EventNames<C::Event>>,
    pub(super) logger: Option<Logger<C>>,
    pub(super) event_options: Vec<fn(&mut States<L, C>)>,
}

impl<L: Lifecycle, C: Context> Registry<L, C> {
    /// A registry with no hooks.
    pub fn new() -> Self {
        Self {
            actions: Shelf::new(HookKind::Action),
            conditions: Shelf::new(HookKind::Condition),
            events: Shelf::new(HookKind::Event),
            delays: Shelf::new(HookKind::Delay),
            numbers: Shelf::new(HookKind::Number),
            checks: Shelf::new(HookKind::Check),
            choosers: Shelf::new(HookKind::Choose),
            behaviors: Shelf::new(HookKind::Behavior),
            event_names: None,
            logger: None,
            event_options: Vec::new(),
        }
    }

    /// Offers `hook` to a state's `on.<Phase>` and to an edge's `action`.
    pub fn action<P: DeserializeOwned + Send + Sync + 'static, R: HookResult<C::Event>>(
        &mut self,
        name: &str,
        hook: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>, &P) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.actions.add(name, hook, |hook, p: P| {
            Box::new(move |cx, step| hook(cx, step, &p).into_error().map_or(Ok(()), Err))
        });
        self
    }

    /// Offers `hook` to an edge's `when` and `guard`, and to a state's `can_exit`.
    ///
    /// # Panics
    ///
    /// If `name` is `not` or `any`, with which files combine conditions.
    pub fn condition<P: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: impl Fn(&C::Of<'_>, &Step<'_, C::Event>, &P) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        assert!(
            !matches!(name, "not" | "any"),
            "files combine conditions with `{name}`; rename this one"
        );
        self.conditions.add(name, hook, |hook, p: P| Box::new(move |cx, step| hook(cx, step, &p)));
        self
    }

    /// Offers the events that `pattern` accepts to an edge's `on_event`.
    pub fn event<P: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        pattern: impl Fn(&C::Event, &P) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.events.add(name, pattern, |pattern, p: P| Box::new(move |event| pattern(event, &p)));
        self
    }

    /// Offers `hook`, which builds a state's [`data`](State::data), to a state's `behavior`.
    pub fn data<P: DeserializeOwned + Send + Sync + 'static, T: Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: impl Fn(&mut C::Of<'_>, &mut Step<'_, C::Event>, &P) -> Result<T, C::Event>
        + Send
        + Sync
        + 'static,
    ) -> &mut Self {
        self.behaviors.add(name, hook, |hook, p: P| {
            Box::new(move |state| _ = state.data(move |cx, step| hook(cx, step, &p)))
        });
        self
    }

    /// [`States::clone_events`] for the charts that are built with this registry.
    pub fn clone_events(&mut self) -> &mut Self
    where
        C::Event: Clone,
    {
        self.event_options.push(|states| _ = states.clone_events());
        self
    }

    /// [`States::save_events`] for the charts that are built with this registry.
    #[cfg(feature = "serde")]
    pub fn save_events(&mut self) -> &mut Self
    where
        C::Event: serde::Serialize + DeserializeOwned,
    {
        self.event_options.push(|states| _ = states.save_events());
        self
    }

    /// Identifies events by their names, so that they need no [`event`](Self::event) each. The event type
    /// can be `String`, or an enum that derives strum's `AsRefStr` and `EnumString`.
    ///
    /// `on_event` then also takes the wildcards `"*"` and `"prefix.*"`, and a file can raise events.
    pub fn named_events(&mut self) -> &mut Self
    where
        C::Event: AsRef<str> + FromStr,
    {
        self.event_names =
            Some(EventNames { get_name: |event| event.as_ref(), parse: |name| name.parse().ok() });
        self
    }

    /// Passes the text of each `@log` action, which is SCXML's `<log>`, to `hook`. Without a logger,
    /// those actions do nothing.
    pub fn logger(
        &mut self,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>, &str) + Send + Sync + 'static,
    ) -> &mut Self {
        self.logger = Some(Arc::new(hook));
        self
    }

    /// Offers `hook` to an edge's `after_with`. See [`State::after_with`].
    pub fn delay<P: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>, &P) -> Duration + Send + Sync + 'static,
    ) -> &mut Self {
        self.delays.add(name, hook, |hook, p: P| Box::new(move |cx, step| hook(cx, step, &p)));
        self
    }

    /// Offers `hook` to a state's `weight_with` and `random`. See [`State::random`].
    pub fn number<P: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>, &P) -> f32 + Send + Sync + 'static,
    ) -> &mut Self {
        self.numbers.add(name, hook, |hook, p: P| Box::new(move |cx, step| hook(cx, step, &p)));
        self
    }

    /// Offers `hook` to a state's `check`. See [`State::check`].
    pub fn check<P: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: impl Fn(&C::Of<'_>, &Step<'_, C::Event>, &P) -> Option<Name> + Send + Sync + 'static,
    ) -> &mut Self {
        self.checks.add(name, hook, |hook, p: P| {
            Box::new(move |state| _ = state.check(move |cx, step| hook(cx, step, &p)))
        });
        self
    }

    /// Offers `hook` to a state's `choose`. See [`State::choose`].
    pub fn choose<P: DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        hook: impl Fn(&mut C::Of<'_>, &Step<'_, C::Event>, &P) -> Option<Name> + Send + Sync + 'static,
    ) -> &mut Self {
        self.choosers.add(name, hook, |hook, p: P| {
            Box::new(move |state| _ = state.choose(move |cx, step| hook(cx, step, &p)))
        });
        self
    }

    /// Offers what `make` returns to a state's `behavior`. See [`State::behavior`].
    ///
    /// An edited parameter reaches a running state through [`Behavior::retune`].
    pub fn behavior<P: DeserializeOwned + 'static, B: Behavior<L, C>>(
        &mut self,
        name: &str,
        make: impl Fn(P) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        self.behaviors
            .add(name, make, |make, p: P| Box::new(move |state| _ = state.behavior(make(p))));
        self
    }

    /// [`behavior`](Self::behavior) whose data goes into saves. See [`State::saved_behavior`].
    #[cfg(feature = "serde")]
    pub fn saved_behavior<P, B>(
        &mut self,
        name: &str,
        make: impl Fn(P) -> B + Send + Sync + 'static,
    ) -> &mut Self
    where
        P: DeserializeOwned + 'static,
        B: Behavior<L, C> + serde::Serialize + DeserializeOwned,
    {
        self.behaviors
            .add(name, make, |make, p: P| Box::new(move |state| _ = state.saved_behavior(make(p))));
        self
    }
}

impl<L: Lifecycle, C: Context> Default for Registry<L, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H> fmt::Debug for Shelf<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.kind, self.hooks.keys())
    }
}

impl<L: Lifecycle, C: Context> fmt::Debug for Registry<L, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { actions, conditions, events, delays, checks, choosers, behaviors, .. } = self;
        (f.debug_tuple("Registry").field(actions).field(conditions).field(events).field(delays))
            .field(&self.numbers)
            .field(checks)
            .field(choosers)
            .field(behaviors)
            .finish()
    }
}
