//! The phases of a state's life.

use core::fmt::Debug;

use strum::VariantArray;

/// The phases that a state can be in: the user's own enum, or the ready [`Life`].
///
/// Derive it, and mark the variants that play the parts which every rule needs:
///
/// ```
/// use hfsm_core::Lifecycle;
///
/// #[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
/// enum Phase {
///     #[life(enter)] Begin,
///     #[life(update)] Think,
///     Render,
///     #[life(exit)] End,
/// }
///
/// assert_eq!(Phase::ENTER, Phase::Begin);
/// assert_eq!(Phase::Render.name(), "Render");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a lifecycle",
    note = "use `hfsm_core::Life`, or put `#[derive(Lifecycle)]` on your enum of phases"
)]
pub trait Lifecycle: Copy + Eq + Debug + Send + Sync + 'static {
    /// The phase with which the shipped rules begin a visit.
    const ENTER: Self;
    /// The phase of an ordinary tick.
    const UPDATE: Self;
    /// The phase that ends every visit.
    const EXIT: Self;
    /// The phase that a state gets when a push suspends it, if any.
    const SUSPEND: Option<Self> = None;
    /// The phase that a state gets when a pop resumes it, if any.
    const RESUME: Option<Self> = None;
    /// Every phase, in the order of [`index`](Self::index).
    const ALL: &'static [Self];

    /// The position of this phase in [`ALL`](Self::ALL).
    fn index(self) -> usize;

    /// The name under which traces, saves and chart files know this phase.
    fn name(self) -> &'static str;
}

/// The smallest lifecycle.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Debug,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
pub enum Life {
    /// The visit begins.
    Enter,
    /// A tick passes.
    Update,
    /// The visit ends.
    Exit,
}

impl Lifecycle for Life {
    const ENTER: Self = Self::Enter;
    const UPDATE: Self = Self::Update;
    const EXIT: Self = Self::Exit;
    const ALL: &'static [Self] = Self::VARIANTS;

    #[inline]
    fn index(self) -> usize {
        self as usize
    }

    fn name(self) -> &'static str {
        self.into()
    }
}

/// Whether a hook's error in `phase` skips the state's later hooks for that phase.
#[doc(hidden)]
#[inline(always)]
pub fn stops_on_error<L: Lifecycle>(phase: L) -> bool {
    phase != L::UPDATE && phase != L::EXIT
}
