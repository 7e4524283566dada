use crate::chart::{StateId, TransitionDomain};
use crate::runtime::fixture::Fixture;

#[test]
fn active_states_are_listed_once_each_in_document_order() {
    let fixture = Fixture::in_regions();
    let (view, expected) = (fixture.view(), ["Both", "Left", "Timed", "Right", "RightStart"]);
    assert_eq!(fixture.get_names(view.active_states()), expected);
    let active = fixture.outline.states().skip(1).filter(|&state| view.is_active(state));
    assert_eq!(fixture.get_names(active), expected);
    assert_eq!(fixture.get_names(view.leaves(StateId::ROOT)), ["Timed", "RightStart"]);
    let domain = TransitionDomain::below(fixture.get_id("Right"));
    assert_eq!(fixture.get_names(view.active_states_in(domain)), ["RightStart"]);
}

#[test]
fn clearing_a_domain_keeps_its_parent_and_the_other_regions() {
    let mut fixture = Fixture::in_regions();
    let right = fixture.get_id("Right");
    fixture.edit().clear(TransitionDomain::below(right));
    assert_eq!(fixture.get_names(fixture.view().leaves(StateId::ROOT)), ["Timed", "Right"]);

    fixture.edit().clear(TransitionDomain::below(StateId::ROOT));
    fixture.enter(&["Menu"]);
    assert_eq!(fixture.get_names(fixture.view().active_states()), ["Menu"]);
}

#[test]
fn the_fields_of_a_lane_word_are_independent() {
    let mut fixture = Fixture::in_regions();
    let [left, right, start, end] =
        ["Left", "Right", "RightStart", "RightEnd"].map(|name| fixture.get_id(name));
    let read_lane = |fixture: &Fixture| {
        let view = fixture.view();
        (view.leaf(1), view.previous_in(1), view.has_switched(1))
    };

    fixture.edit().set_switched(right, true);
    fixture.edit().set_previous(right, start);
    fixture.enter(&["RightEnd"]);
    assert_eq!(read_lane(&fixture), (end, start, true));
    assert!(!fixture.view().has_switched(0));
    assert_eq!(fixture.view().previous_near(left), StateId::ROOT);
    assert_eq!(fixture.view().previous_near(fixture.get_id("Menu")), start);

    fixture.edit().set_switched(StateId::ROOT, false);
    assert_eq!(read_lane(&fixture), (end, start, false));
}

#[test]
fn restoring_history_returns_to_the_last_backup() {
    let mut fixture = Fixture::in_regions();
    let both = fixture.get_id("Both");
    for names in [["Timed", "RightEnd"], ["LeftEnd", "RightStart"]] {
        fixture.edit().back_up_history(both);
        for (lane, leaf) in names.map(|name| fixture.get_id(name)).into_iter().enumerate() {
            fixture.edit().record_leaf(both, lane, leaf);
        }
        assert_eq!(fixture.get_names(fixture.view().recorded_leaves(both)), names);
    }
    fixture.edit().restore_history(both);
    assert_eq!(fixture.get_names(fixture.view().recorded_leaves(both)), ["Timed", "RightEnd"]);
    assert_eq!(fixture.get_names(fixture.view().parents_with_history()), ["Both"]);
}

#[test]
fn reset_removes_states_history_and_previous_leaves() {
    let mut fixture = Fixture::in_regions();
    let [both, start] = ["Both", "RightStart"].map(|name| fixture.get_id(name));
    fixture.edit().record_leaf(both, 1, start);
    fixture.edit().set_previous(both, start);
    fixture.edit().reset();

    let view = fixture.view();
    assert_eq!((view.active_states().count(), view.parents_with_history().count()), (0, 0));
    assert_eq!([view.previous_near(both), view.previous_near(start)], [StateId::ROOT; 2]);
}

#[test]
fn states_that_are_active_together_do_not_share_words() {
    let mut fixture = Fixture::new();
    let names = ["Both", "Left", "Timed", "Right", "RightStart"];
    for name in names {
        fixture.enter(&[name]);
        fixture.tick(10);
    }
    let ages = names.map(|name| fixture.view().visit(fixture.get_id(name)).age());
    assert_eq!(ages, [50, 40, 30, 20, 10]);
}
