//! The README's picture is that of the README's program, of which `guard.rs` is a copy.

use hfsm_core::{Diagram, Outline};

include!("guard.rs");

pub fn outline() -> Outline {
    Guard::chart().outline().clone()
}

#[test]
fn readme_shows_this_program_and_its_picture() {
    let readme = include_str!("../../README.md");
    let program = format!("```rust\n{}```", include_str!("guard.rs"));
    assert!(readme.contains(&program), "copy the README's program to tests/tools/guard.rs");
    assert!(readme.contains("docs/images/readme.svg"));
    main().unwrap();
}

#[test]
fn picture_was_drawn_from_the_present_chart() {
    assert_eq!(
        Diagram::new(&outline()).dot(),
        include_str!("../../docs/images/readme.dot"),
        "run `npm run images` in tests/browser"
    );
}
