//! A slice that is a constant in a derived chart and on the heap in a built one.

use core::ops::Deref;

#[derive(Clone, Debug)]
pub(crate) enum Table<T: 'static> {
    Static(&'static [T]),
    #[cfg(feature = "alloc")]
    Owned(alloc::vec::Vec<T>),
}

impl<T> Table<T> {
    #[inline(always)]
    pub const fn as_slice(&self) -> &[T] {
        match self {
            Self::Static(rows) => rows,
            #[cfg(feature = "alloc")]
            Self::Owned(rows) => rows.as_slice(),
        }
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

#[cfg(feature = "alloc")]
impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Self::Owned(rows.into_iter().collect())
    }
}
