//! The host's arrays, of which each agent of a flock may change one element.

/// The arrays of a [`Flocking`](crate::Flocking) context: `[T]` for one array of `T`, a tuple of up to six
/// element types for several, or `()` for none.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe the arrays of a flock",
    note = "write `[{Self}]` for one array, a tuple of element types for several, or `()` for none"
)]
pub trait Arrays: 'static {
    /// What the host lends: `&mut [T]`, or a tuple of such slices.
    type Slices<'a>: Default + Send;
    /// What one agent's hooks get: `&mut T`, or a tuple of such references.
    type Elements<'a>;

    /// The length of the shortest slice.
    #[doc(hidden)]
    fn get_min_len(slices: &Self::Slices<'_>) -> usize;

    #[doc(hidden)]
    fn reborrow<'a>(slices: &'a mut Self::Slices<'_>) -> Self::Slices<'a>;

    /// Removes the first `count` elements of each slice, or as many as it has, and returns them.
    #[doc(hidden)]
    fn split_off<'a>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'a>;

    #[doc(hidden)]
    fn get_elements<'a>(slices: Self::Slices<'a>, index: usize) -> Self::Elements<'a>;
}

impl<T: Send + 'static> Arrays for [T] {
    type Slices<'a> = &'a mut [T];
    type Elements<'a> = &'a mut T;

    fn get_min_len(slice: &&mut [T]) -> usize {
        slice.len()
    }

    fn reborrow<'a>(slice: &'a mut Self::Slices<'_>) -> Self::Slices<'a> {
        slice
    }

    fn split_off<'a>(slice: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'a> {
        slice.split_off_mut(..count.min(slice.len())).expect("the range is within the slice")
    }

    fn get_elements<'a>(slice: Self::Slices<'a>, index: usize) -> Self::Elements<'a> {
        &mut slice[index]
    }
}

macro_rules! impl_arrays {
    ($($element:ident $field:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no fields")]
        impl<$($element: Send + 'static),*> Arrays for ($($element,)*) {
            type Slices<'a> = ($(&'a mut [$element],)*);
            type Elements<'a> = ($(&'a mut $element,)*);

            #[inline]
            fn get_min_len(slices: &Self::Slices<'_>) -> usize {
                usize::MAX$(.min(slices.$field.len()))*
            }

            #[inline]
            fn reborrow<'a>(slices: &'a mut Self::Slices<'_>) -> Self::Slices<'a> {
                ($(&mut *slices.$field,)*)
            }

            #[inline]
            fn split_off<'a>(slices: &mut Self::Slices<'a>, count: usize) -> Self::Slices<'a> {
                ($(<[$element] as Arrays>::split_off(&mut slices.$field, count),)*)
            }

            #[inline]
            fn get_elements<'a>(slices: Self::Slices<'a>, index: usize) -> Self::Elements<'a> {
                ($(&mut slices.$field[index],)*)
            }
        }
    };
}

impl_arrays!();
impl_arrays!(A 0);
impl_arrays!(A 0, B 1);
impl_arrays!(A 0, B 1, C 2);
impl_arrays!(A 0, B 1, C 2, D 3);
impl_arrays!(A 0, B 1, C 2, D 3, E 4);
impl_arrays!(A 0, B 1, C 2, D 3, E 4, F 5);
