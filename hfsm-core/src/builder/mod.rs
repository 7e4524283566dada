//! Charts that are put together at run time.

mod build;
mod built;
mod choice;
mod data;
mod edge;
mod events;
mod handle;
mod hook;
mod leaf;
mod list;
mod lower;
mod mistake;
mod owned;
mod sequence;
mod state;

pub use built::Built;
pub use choice::ChoiceOptions;
pub use edge::{EdgeOptions, To};
pub use mistake::{BuildError, Mistake};
pub use owned::DataOptions;
pub use state::State;

use alloc::vec;
use alloc::vec::Vec;

use self::list::{ScopeId, StateList};
use crate::{Context, LifeRule, Lifecycle, Limits, Name, Named, Own};

/// A type that lists the states of a chart, or of a part of one.
///
/// ```
/// use hfsm_core::{Life, Machine, Own, StateBuilder, Statechart, States};
///
/// struct Door;
///
/// impl StateBuilder<Life, Own<bool>> for Door {
///     fn build(&self, states: &mut States<Life, Own<bool>>) {
///         states.add("Open").when(|near, _| !near, "Shut");
///         states.add("Shut").when(|near, _| *near, "Open");
///         states.start("Shut");
///     }
/// }
///
/// let mut door = Machine::new(Door.chart(Statechart)?);
/// door.tick(&mut true, Default::default())?;
/// assert!(door.is_in("Open"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait StateBuilder<L: Lifecycle, C: Context = Own<()>> {
    /// Adds the states to `states`.
    fn build(&self, states: &mut States<L, C>);

    /// The list that [`build`](Self::build) makes, for editing before it becomes a chart.
    fn states(&self) -> States<L, C> {
        let mut states = States::new();
        self.build(&mut states);
        states
    }

    /// Validates the states and makes them a chart that runs under `rule`.
    fn chart(&self, rule: impl LifeRule<L>) -> Result<Built<L, C>, BuildError>
    where
        Self: Sized,
    {
        self.states().chart(rule)
    }
}

/// A list of states in the making. Siblings keep the order in which they were added.
///
/// It stays usable after [`chart`](Self::chart), so it can be edited and built again.
///
/// Name the lifecycle and the context when you make one, so that closures know their arguments.
///
/// ```
/// use hfsm_core::{Life, Machine, Own, Statechart, States};
///
/// let mut states = States::<Life, Own<u32>>::new();
/// states.add("Filling").on(Life::Update, |level, _| *level += 5).when(|level, _| *level >= 5, "Full");
/// states.add("Full");
///
/// let mut tank = Machine::new(states.chart(Statechart)?);
/// tank.tick(&mut 0, Default::default())?;
/// assert!(tank.is_in("Full"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct States<
    // The compiler quotes these lines when it cannot infer a parameter.
    L: Lifecycle,         // Name it, as in `States::<Life, Own<MyData>>::new()`.
    C: Context = Own<()>, // Name it, as in `States::<Life, Own<MyData>>::new()`.
> {
    root: State<L, C>,
    list: StateList<L, C>,
    /// While a nested builder runs, the state that is its root.
    nest: Option<usize>,
    limits: Limits,
    events: events::EventSettings<C::Event>,
}

impl<L: Lifecycle, C: Context> States<L, C> {
    /// An empty list.
    pub fn new() -> Self {
        Self {
            root: State::new("Root"),
            list: StateList::new(),
            nest: None,
            limits: Limits::DEFAULT,
            events: events::EventSettings::DEFAULT,
        }
    }

    /// Adds a state, at the top level unless it is given a [`parent`](State::parent).
    ///
    /// The chart keeps `name`, so pass a borrowed `&str` as `name.to_owned()`.
    pub fn add(&mut self, name: impl Into<Name>) -> &mut State<L, C> {
        self.insert(State::new(name))
    }

    /// Adds a state that was made elsewhere.
    pub fn insert(&mut self, mut state: State<L, C>) -> &mut State<L, C> {
        if let (None, Some(nest)) = (&state.parent, self.nest) {
            state.parent(self.list[nest].name()).is_scope_child = true;
        }
        (state.scope, state.inner_scope) = (self.get_scope(), None);
        self.list.push(state)
    }

    /// Adds the state `name` with the states of `builder` inside it. To that builder, `name` is the
    /// [`root`](Self::root). The builder's fields are the sub-chart's parameters.
    ///
    /// One builder can be nested many times. Inside it, a name means its own state. From outside, a
    /// name that occurs more than once is a path, such as `Chase.Walk`.
    pub fn nest(
        &mut self,
        name: impl Into<Name>,
        builder: &(impl StateBuilder<L, C> + ?Sized),
    ) -> &mut State<L, C> {
        self.nest_with(name.into(), |states| builder.build(states))
    }

    pub(crate) fn nest_with(
        &mut self,
        name: Name,
        build: impl FnOnce(&mut Self),
    ) -> &mut State<L, C> {
        let index = self.list.len();
        let scope = self.list.add_scope(self.get_scope());
        self.add(name).inner_scope = Some(scope);
        let outer = self.nest.replace(index);
        build(self);
        self.nest = outer;
        let state = self.list.get_mut(index);
        state.edges.iter_mut().for_each(|edge| edge.is_inner = true);
        state
    }

    /// The global state. Its hooks run before all others, its edges apply in any state, and no
    /// switch exits it.
    pub fn root(&mut self) -> &mut State<L, C> {
        self.nest.map_or(&mut self.root, |nest| self.list.get_mut(nest))
    }

    /// Names the first state, at any depth. Without it, a machine starts in the first state added.
    pub fn start(&mut self, target: impl Into<To>) -> EdgeOptions<'_, L, C> {
        self.root().start(target)
    }

    /// Replaces the default limits.
    pub fn limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// The state with this name, to look at or to change.
    pub fn find(&mut self, name: impl Named) -> Option<&mut State<L, C>> {
        let index = self.find_index(name)?;
        Some(self.list.get_mut(index))
    }

    /// The states in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &State<L, C>> {
        self.list.iter()
    }

    /// Removes a state, its descendants and the edges that lead to them, and returns the states.
    ///
    /// # Panics
    ///
    /// Inside a nested builder, whose list is not its own.
    pub fn remove(&mut self, name: impl Named) -> Vec<State<L, C>> {
        assert!(
            self.nest.is_none(),
            "a nested builder cannot remove states; remove them after `nest`"
        );
        let Some(first) = self.find_index(name) else { return Vec::new() };
        let list = &self.list;
        let get_key = |index: usize| (list[index].name(), list[index].scope);
        let mut pending =
            Vec::from_iter((0..list.len()).filter(|&index| get_key(index) == get_key(first)));
        let (mut children, mut is_removed) =
            (vec![Vec::new(); list.len()], vec![false; list.len()]);
        for (index, state) in list.iter().enumerate() {
            if let Some(Ok(parent)) = list.resolve_parent(state) {
                children[parent].push(index);
            }
        }
        while let Some(index) = pending.pop() {
            is_removed[index] = true;
            pending.append(&mut children[index]);
        }

        let mut is_dangling = Vec::new();
        for state in list.iter().chain([&self.root]) {
            is_dangling.extend(state.edges.iter().map(|edge| {
                let mut links = edge.to.targets.iter().chain(&edge.awaits);
                links.any(|link| {
                    list.resolve_link(state, edge, link).is_ok_and(|index| is_removed[index])
                })
            }));
        }
        let (list, mut is_dangling) = (self.list.as_mut_vec(), is_dangling.into_iter());
        for state in list.iter_mut().chain([&mut self.root]) {
            state.edges.retain(|_| is_dangling.next() == Some(false));
        }
        let mut is_removed = is_removed.into_iter();
        list.extract_if(.., |_| is_removed.next() == Some(true)).collect()
    }

    /// Validates the states and makes them a chart that runs under `rule`.
    pub fn chart(&self, rule: impl LifeRule<L>) -> Result<Built<L, C>, BuildError> {
        build::build(self, rule)
    }

    fn get_scope(&self) -> ScopeId {
        self.nest.and_then(|nest| self.list[nest].inner_scope).unwrap_or_default()
    }

    fn find_index(&mut self, name: impl Named) -> Option<usize> {
        self.list.update_index();
        self.list.resolve(self.get_scope(), &Name::copied(name.name())).ok()
    }
}

impl<L: Lifecycle, C: Context> Default for States<L, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<L: Lifecycle, C: Context> Clone for States<L, C> {
    fn clone(&self) -> Self {
        Self { root: self.root.clone(), list: self.list.clone(), ..*self }
    }
}

impl<L: Lifecycle, C: Context> core::fmt::Debug for States<L, C> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
