//! `TypePath` for the types that are generic over a chart, which has none itself.

/// The path leaves out this crate's modules, so that scenes do not depend on them.
macro_rules! impl_type_path {
    ($name:ident) => {
        impl<D: hfsm_core::Chart<Name: Send + Sync>> bevy_reflect::TypePath for $name<D> {
            fn type_path() -> &'static str {
                use bevy_reflect::utility::GenericTypePathCell;

                static CELL: GenericTypePathCell = GenericTypePathCell::new();
                CELL.get_or_insert::<Self, _>(|| {
                    format!("hfsm_bevy::{}<{}>", stringify!($name), std::any::type_name::<D>())
                })
            }

            fn short_type_path() -> &'static str {
                Self::type_path().trim_start_matches("hfsm_bevy::")
            }

            fn type_ident() -> Option<&'static str> {
                Some(stringify!($name))
            }
        }
    };
}

pub(crate) use impl_type_path;
