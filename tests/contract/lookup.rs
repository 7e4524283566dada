//! `States::find` after each kind of edit to the list.

use crate::prelude::*;

/// The parent of the state that `find` returns, which tells states of one name apart.
fn find_parent(states: &mut States<Life>, name: &str) -> Option<String> {
    states.find(name).map(|state| state.parent_name().unwrap().to_string())
}

#[test]
fn find_returns_the_first_state_of_a_name_after_additions_and_removals() {
    let mut states = States::<Life>::new();
    states.add("A").parent("first");
    assert_eq!(find_parent(&mut states, "B"), None);
    states.add("A").parent("second");
    states.add("B").parent("third");
    assert_eq!(find_parent(&mut states, "A").unwrap(), "first");
    assert_eq!(find_parent(&mut states.clone(), "B").unwrap(), "third");

    states.remove("A");
    assert_eq!(find_parent(&mut states, "A"), None);
    assert_eq!(find_parent(&mut states, "B").unwrap(), "third");
}

#[test]
fn find_sees_a_state_that_was_replaced_through_a_reference() {
    let mut states = States::<Life>::new();
    states.add("A").parent("first");
    states.add("B").parent("second");
    let state = states.find("A").unwrap();
    *state = State::new("B");
    state.parent("replacement");
    assert_eq!(find_parent(&mut states, "A"), None);
    assert_eq!(find_parent(&mut states, "B").unwrap(), "replacement");
}
