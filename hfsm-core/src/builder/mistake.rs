//! What can be wrong with a list of states.

use alloc::vec::Vec;
use core::fmt;

use crate::name::{Cycle, DidYouMean};
use crate::{Flaw, MAX_STATES, Name};

/// Everything that kept a list of states from becoming a chart.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct BuildError {
    /// At least one.
    pub mistakes: Vec<Mistake>,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [mistake] = &self.mistakes[..] {
            return mistake.fmt(f);
        }
        write!(f, "the chart has {} mistakes:", self.mistakes.len())?;
        self.mistakes.iter().try_for_each(|mistake| write!(f, "\n- {mistake}"))
    }
}

debug_as_display!(BuildError);

/// One thing that is wrong with a list of states.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Mistake {
    /// There are no states.
    #[error("the chart has no states; add one")]
    Empty,
    /// There are more than [`MAX_STATES`].
    #[error(
        "the chart has {count} states, and the limit is {MAX_STATES}; split it into several machines"
    )]
    TooManyStates {
        /// How many there are.
        count: usize,
    },
    /// Two states have the same name.
    #[error("`{state}` is added more than once; rename one, or use `find` to add to the first")]
    DuplicateName {
        /// The name.
        state: Name,
    },
    /// A state was given more than one behavior.
    #[error("`{state}` has more than one behavior; combine them, or move one to a child state")]
    SeveralBehaviors {
        /// The state.
        state: Name,
    },
    /// A former name is also a state's name, or is declared more than once.
    #[error(
        "`{state}` has the former name `{name}`, which `{owner}` already uses; remove one of the two"
    )]
    FormerNameInUse {
        /// The state that declares the former name.
        state: Name,
        /// The former name.
        name: Name,
        /// The state that has this name or declared it first.
        owner: Name,
    },
    /// The global state has a former name.
    #[error("the global state cannot be renamed; move its former name `{name}` to a state")]
    FormerNameOfRoot {
        /// The former name.
        name: Name,
    },
    /// A state's parent is not in the list.
    #[error("`{state}` has the parent `{parent}`, which is not a state{}", cure(suggestion))]
    UnknownParent {
        /// The child.
        state: Name,
        /// The name that it gave.
        parent: Name,
        /// The closest name in the list.
        suggestion: Option<Name>,
    },
    /// An edge or a default names a state that is not in the list.
    #[error(
        "`{state}` has an edge or default that names `{target}`, which is not a state{}",
        cure(suggestion)
    )]
    UnknownTarget {
        /// The source of the edge.
        state: Name,
        /// Which of its edges, counted from zero as declared.
        edge: usize,
        /// The name that it gave.
        target: Name,
        /// The closest name in the list.
        suggestion: Option<Name>,
    },
    /// A parent or a target is a name that several sub-charts have.
    #[error(
        "`{state}` names `{name}`, which several sub-charts have; write its path, such as `{example}`"
    )]
    AmbiguousName {
        /// The child, or the source of the edge.
        state: Name,
        /// Which of its edges, counted from zero as declared, unless the name is its parent.
        edge: Option<usize>,
        /// The name that it gave.
        name: Name,
        /// The full name of one such state.
        example: Name,
    },
    /// States are each other's ancestors.
    #[error("the parents form a cycle: {}; leave one of them without a parent", Cycle(cycle))]
    ParentCycle {
        /// Each state is followed by its parent.
        cycle: Vec<Name>,
    },
    /// Unguarded `always` edges go round for ever.
    #[error("`always` edges go round for ever: {}; guard one of them", Cycle(cycle))]
    EndlessAlways {
        /// The leaves on the way.
        cycle: Vec<Name>,
    },
    /// A state or one of its edges breaks a structural rule.
    #[error("`{state}`: {flaw}")]
    Flawed {
        /// The state.
        state: Name,
        /// Which of its edges, counted from zero as declared, unless the state itself is at fault.
        edge: Option<usize>,
        /// The rule.
        flaw: Flaw,
    },
}

fn cure(suggestion: &Option<Name>) -> impl fmt::Display {
    fmt::from_fn(move |f| match suggestion {
        Some(_) => write!(f, "{}", DidYouMean(suggestion)),
        None => f.write_str("; add it, or correct the name"),
    })
}
