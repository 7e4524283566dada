//! Compiles and runs the code in the README and the manual.

// Only an example and a page use it, but a dev-dependency cannot be optional.
#[cfg(feature = "inspect")]
use hfsm_inspect as _;

#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../README.md")]
    mod readme {}

    #[doc = include_str!("../hfsm-core/README.md")]
    mod package_readme {}

    #[cfg(feature = "serde")]
    #[doc = include_str!("saving.md")]
    mod saving {}

    #[cfg(feature = "toml")]
    #[doc = include_str!("chart-files.md")]
    mod chart_files {}

    #[cfg(all(feature = "scxml", feature = "xstate"))]
    #[doc = include_str!("import.md")]
    mod import {}

    #[doc = include_str!("debugging.md")]
    mod debugging {}

    #[cfg(feature = "inspect")]
    #[doc = include_str!("inspector.md")]
    mod inspector {}

    #[doc = include_str!("testing.md")]
    mod testing {}

    #[doc = include_str!("crowds.md")]
    mod crowds {}

    #[doc = include_str!("tutorial.md")]
    mod tutorial {}

    #[doc = include_str!("edges.md")]
    mod edges {}

    #[doc = include_str!("composing.md")]
    mod composing {}

    #[doc = include_str!("services.md")]
    mod services {}

    #[doc = include_str!("lifecycles.md")]
    mod lifecycles {}

    #[doc = include_str!("order.md")]
    mod order {}

    #[doc = include_str!("errors.md")]
    mod errors {}

    #[doc = include_str!("comparison.md")]
    mod comparison {}

    #[doc = include_str!("architecture.md")]
    mod architecture {}

    #[doc = include_str!("firmware.md")]
    mod firmware {}
}
