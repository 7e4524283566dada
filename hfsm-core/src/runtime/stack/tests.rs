use alloc::vec::Vec;

use super::Stack;
use crate::chart::{StateId, TransitionDomain};
use crate::runtime::Heap;
use crate::runtime::fixture::{Fixture, TICK_TIMEOUT};

fn push_state(stack: &mut Stack<Heap>, fixture: &mut Fixture, name: &str) {
    let pushed = fixture.get_id(name);
    let parent = fixture.outline.node(pushed).parent;
    stack.push(pushed, parent, fixture.view());
    fixture.edit().clear(TransitionDomain::below(parent));
    fixture.enter(&[name]);
}

/// Pushes `RightEnd`, `Menu` and `Help` at 10 ns intervals. The first frame is smaller than the rest.
fn create_stack() -> (Stack<Heap>, Fixture) {
    let (mut stack, mut fixture) = (Stack::EMPTY, Fixture::in_regions());
    for name in ["RightEnd", "Menu", "Help"] {
        fixture.tick(10);
        push_state(&mut stack, &mut fixture, name);
    }
    (stack, fixture)
}

/// For each frame, its suspended states with their ages.
fn list_frames<'a>(stack: &Stack<Heap>, fixture: &'a Fixture) -> Vec<Vec<(&'a str, u64)>> {
    let frames = stack.view(&fixture.outline).frames().map(|frame| {
        let ages = frame.states().map(|state| frame.visit(state).age());
        fixture.get_names(frame.states()).into_iter().zip(ages).collect()
    });
    frames.collect()
}

const FRAMES: [&[(&str, u64)]; 3] = [
    &[("RightStart", 10)],
    &[("Both", 20), ("Left", 20), ("Timed", 20), ("Right", 20), ("RightEnd", 10)],
    &[("Menu", 10)],
];

#[test]
fn a_frame_holds_the_descendants_of_its_parent_at_the_time_of_the_push() {
    let (stack, mut fixture) = create_stack();
    fixture.tick(1000);
    assert_eq!(list_frames(&stack, &fixture), FRAMES);

    let find_pusher = |name| {
        let frame = stack.view(&fixture.outline).find_suspended(fixture.get_id(name))?;
        Some(fixture.outline.name(frame.pushed()).as_str())
    };
    assert_eq!(
        ["RightStart", "Right", "LeftEnd", "Help"].map(find_pusher),
        [Some("RightEnd"), Some("Menu"), None, None]
    );
}

#[test]
fn removing_any_frame_leaves_the_others_intact() {
    for (index, name) in ["RightEnd", "Menu", "Help"].into_iter().enumerate() {
        let (mut stack, fixture) = create_stack();
        let mut expected = FRAMES.to_vec();
        expected.remove(index);
        // The second removal finds no frame.
        for _ in 0..2 {
            stack.remove(&fixture.outline, fixture.get_id(name));
            assert_eq!(list_frames(&stack, &fixture), expected);
        }
    }
}

#[test]
fn restored_visits_do_not_count_the_suspended_time_or_ticks() {
    let (stack, mut fixture) = create_stack();
    let (outline, [menu, timed]) =
        (fixture.outline.clone(), ["Menu", "Timed"].map(|name| fixture.get_id(name)));
    fixture.tick(1000);
    stack.view(&outline).find_pushed(menu).unwrap().restore_visits(&mut fixture.edit());
    let visit = fixture.view().visit(timed);
    assert_eq!(visit.age(), 20);
    assert_eq!(visit.get_deadline(fixture.get_timers()[2]), Some(i64::from(TICK_TIMEOUT) - 2));
}

#[test]
fn a_reversed_copy_has_the_same_frames_in_the_opposite_order() {
    let ((stack, fixture), (mut copy, _)) = (create_stack(), create_stack());
    copy.copy_from(&stack);
    copy.reverse(&fixture.outline);
    assert_eq!(list_frames(&copy, &fixture), Vec::from_iter(FRAMES.into_iter().rev()));
}

#[test]
fn swapping_exchanges_a_frame_with_the_active_states() {
    let (mut stack, mut fixture) = (Stack::EMPTY, Fixture::in_regions());
    fixture.tick(10);
    push_state(&mut stack, &mut fixture, "Menu");
    stack.swap_with(0, &mut fixture.edit());
    assert_eq!(list_frames(&stack, &fixture), [[("Menu", 0)]]);
    assert_eq!(fixture.get_names(fixture.view().leaves(StateId::ROOT)), ["Timed", "RightStart"]);
    assert_eq!(fixture.view().visit(fixture.get_id("Both")).age(), 10);
}
