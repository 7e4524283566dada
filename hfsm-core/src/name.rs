//! The names of states.

#[cfg(feature = "alloc")]
use alloc::{string::String, sync::Arc};
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

/// Anything that names a state: a string, a [`Name`], or an enum that derives `Named` or `Chart`.
///
/// ```
/// use hfsm_core::{Name, Named};
///
/// #[derive(Named, Clone, Copy, PartialEq, Debug)]
/// enum Door { Open, Shut }
///
/// let name = Name::from(Door::Open);
/// assert!(name == "Open" && name == Door::Open);
/// assert_eq!(name.to::<Door>(), Some(Door::Open));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a state",
    note = "use a string, or put `#[derive(Named)]` on your enum of states"
)]
pub trait Named {
    /// The name as text.
    fn name(&self) -> &str;

    /// What lets a chart find the state without a search.
    #[doc(hidden)]
    #[inline(always)]
    fn hint(&self) -> Hint {
        Hint::NONE
    }
}

/// What a name knows about the id of its state.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Hint {
    /// A hash of the derived chart's enum and its variants in document order. In a chart with this
    /// key `index` is exact. Zero if the name does not come from such an enum.
    pub chart_key: u32,
    /// In any other chart this is a guess that is verified, or zero.
    pub index: u16,
    /// The name is an enum's variant. A [`Name`] is text, which means the same in any chart.
    pub is_variant: bool,
    /// A chart has reported the name, so it is not relative to a sub-chart.
    pub is_full_name: bool,
}

impl Hint {
    const NONE: Self = Self { chart_key: 0, index: 0, is_variant: false, is_full_name: false };
}

/// An enum whose variants name states. `#[derive(Named)]` and `#[derive(Chart)]` implement it.
pub trait NameEnum: Named + Sized {
    /// The variant with this name.
    fn from_name(name: &str) -> Option<Self>;
}

/// A state's name: cheap to clone, and comparable with strings and with enums of names.
///
/// It is made from a literal without copying it, or from a `String`. It derefs to `str`:
///
/// ```
/// # use hfsm_core::{Life, Machine, Statechart, States};
/// let mut states = States::<Life>::new();
/// states.add("Idle");
/// let mut machine = Machine::new(states.chart(Statechart)?);
/// machine.start(&mut ())?;
/// assert!(matches!(machine.leaf().as_deref(), Some("Idle" | "Walk")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Name {
    text: Text,
    hint: Hint,
}

#[derive(Clone)]
enum Text {
    Literal(&'static str),
    #[cfg(feature = "alloc")]
    Copied(Arc<str>),
    /// Without a heap, only the unknown name in an error is copied, and it may be truncated.
    #[cfg(not(feature = "alloc"))]
    Copied(arrayvec::ArrayString<20>),
}

impl Name {
    /// The name as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.text {
            Text::Literal(text) => text,
            Text::Copied(text) => text,
        }
    }

    /// The variant of `T` that has this name, for matching on.
    pub fn to<T: NameEnum>(&self) -> Option<T> {
        T::from_name(self.as_str())
    }

    #[doc(hidden)]
    #[inline(always)]
    pub const fn literal(text: &'static str, chart_key: u32, index: u16) -> Self {
        Self { text: Text::Literal(text), hint: Hint { chart_key, index, ..Hint::NONE } }
    }

    /// The name of the state `index` in the table of a derived chart.
    #[doc(hidden)]
    pub const fn full(text: &'static str, index: u16) -> Self {
        Self { text: Text::Literal(text), hint: Hint { index, is_full_name: true, ..Hint::NONE } }
    }

    pub(crate) fn copied(text: &str) -> Self {
        #[cfg(feature = "alloc")]
        let copy = text.into();
        #[cfg(not(feature = "alloc"))]
        let copy =
            arrayvec::ArrayString::from(&text[..text.floor_char_boundary(20)]).unwrap_or_default();
        Self { text: Text::Copied(copy), hint: Hint::NONE }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn with_text(&self, text: &str) -> Self {
        Self { hint: Hint { index: self.hint.index, ..Hint::NONE }, ..Self::copied(text) }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn with_index(&self, index: u16) -> Self {
        Self { text: self.text.clone(), hint: Hint { index, is_full_name: true, ..Hint::NONE } }
    }
}

impl From<&'static str> for Name {
    #[inline]
    fn from(text: &'static str) -> Self {
        Self::literal(text, 0, 0)
    }
}

#[cfg(feature = "alloc")]
impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::copied(&text)
    }
}

#[cfg(feature = "alloc")]
impl From<&String> for Name {
    fn from(text: &String) -> Self {
        Self::copied(text)
    }
}

impl From<&Name> for Name {
    fn from(name: &Name) -> Self {
        name.clone()
    }
}

impl Named for Name {
    #[inline]
    fn name(&self) -> &str {
        self.as_str()
    }

    #[inline(always)]
    fn hint(&self) -> Hint {
        self.hint
    }
}

impl Named for str {
    #[inline]
    fn name(&self) -> &str {
        self
    }
}

#[cfg(feature = "alloc")]
impl Named for String {
    #[inline]
    fn name(&self) -> &str {
        self
    }
}

impl<T: Named + ?Sized> Named for &T {
    #[inline]
    fn name(&self) -> &str {
        (**self).name()
    }

    #[inline(always)]
    fn hint(&self) -> Hint {
        (**self).hint()
    }
}

impl<T: Named + ?Sized> PartialEq<T> for Name {
    fn eq(&self, other: &T) -> bool {
        self.as_str() == other.name()
    }
}

impl Eq for Name {}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_str().hash(hasher);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// The known name that `unknown` most likely misspells.
#[cfg(feature = "std")]
pub(crate) fn closest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<Name> {
    // Comparing costs the product of the lengths, and nobody mistypes a name that long.
    const LONGEST: usize = 128;
    if unknown.len() > LONGEST {
        return None;
    }
    let unknown = unknown.to_lowercase();
    let tolerance = unknown.chars().count().div_ceil(3);
    known
        .into_iter()
        .filter(|name| name.len() <= LONGEST)
        .map(|name| (strsim::osa_distance(&unknown, &name.to_lowercase()), name))
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= tolerance)
        .map(|(_, name)| Name::copied(name))
}

#[cfg(not(feature = "std"))]
pub(crate) fn closest<'a>(_: &str, _: impl IntoIterator<Item = &'a str>) -> Option<Name> {
    None
}

/// Ends a message about an unknown name with the suggestion, if there is one.
pub(crate) struct DidYouMean<'a>(pub &'a Option<Name>);

impl fmt::Display for DidYouMean<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|name| write!(f, "; did you mean `{name}`?"))
    }
}

/// Shows a cycle of states as `` `A` -> `B` -> `A` ``.
#[cfg(feature = "alloc")]
pub(crate) struct Cycle<'a>(pub &'a [Name]);

#[cfg(feature = "alloc")]
impl fmt::Display for Cycle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|name| write!(f, "`{name}` -> "))?;
        self.0.iter().take(1).try_for_each(|name| write!(f, "`{name}`"))
    }
}
