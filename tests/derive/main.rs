//! The derives: what they refuse and how they say so, and the surroundings their output must survive.

mod neighbours;
mod no_prelude;
mod renamed;
pub mod strict_lints;

/// Each file groups related mistakes, because every file costs a run of the compiler.
/// After a change to a message, run this with `TRYBUILD=overwrite` and read the difference.
#[test]
fn each_misuse_gets_one_clear_error_under_the_offending_token() {
    trybuild::TestCases::new().compile_fail("tests/derive/ui/*.rs");
}
