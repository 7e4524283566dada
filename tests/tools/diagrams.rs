//! The text of diagrams. That the real tools draw it is tested in `tests/browser`.

use std::assert_matches;

use hfsm_core::{Chart, Diagram, Life, MAX_DEPTH, Machine, Own, Statechart};

use crate::charts::{
    SECOND, build, create_flat_chart, create_nested_chart, create_self_edge_chart, soldier,
};

#[test]
fn mermaid_shows_regions_history_finals_and_every_kind_of_arrow() {
    let mut machine = Machine::new(soldier());
    machine.start(&mut false).unwrap();
    insta::assert_snapshot!(Diagram::new(machine.outline()).highlight(machine.active()).mermaid());
}

#[test]
fn dot_lights_only_the_states_that_it_is_given() {
    let chart = soldier();
    let dot = Diagram::new(chart.outline()).highlight(["Aim", "Unknown"]).dot();
    let lit: Vec<_> = dot.lines().filter(|line| line.contains("#c77700")).collect();
    assert_matches!(lit[..], [line] if line.contains("<Aim>"));
}

#[test]
fn built_and_derived_charts_give_the_same_diagrams() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(life = Life, context = Own<()>, rule = Statechart)]
    enum Lamp {
        #[state(after(SECOND, Dim))]
        Off,
        #[state(may_switch_to(Off))]
        On,
        #[state(parent = On)]
        Dim,
    }
    let built = build(|states| {
        states.add("Off").after(SECOND, "Dim");
        states.add("On").may_switch_to("Off");
        states.add("Dim").parent("On");
    });
    let derived = Lamp::chart();
    let [built, derived] = [built.outline(), derived.outline()].map(Diagram::new);
    assert_eq!((built.mermaid(), built.dot()), (derived.mermaid(), derived.dot()));
}

#[test]
fn deepest_chart_closes_every_brace() {
    let chart = create_nested_chart(MAX_DEPTH);
    let diagram = Diagram::new(chart.outline());
    for (text, parents) in [(diagram.mermaid(), 11), (diagram.dot(), MAX_DEPTH)] {
        assert_eq!([text.matches('{').count(), text.matches('}').count()], [parents; 2]);
    }
}

#[test]
fn mermaid_joins_the_self_edges_of_a_state() {
    let source = Diagram::new(create_self_edge_chart().outline()).mermaid();
    assert_eq!(
        Vec::from_iter(source.lines().filter(|line| line.starts_with("  s1 -->"))),
        ["  s1 --> s1 : after 1s #91;repeat#93;<br>on jab<br>on kick", "  s1 --> s2 : on rest"]
    );
}

#[test]
fn mermaid_omits_levels_beyond_twelve_and_says_so() {
    let create_source = |levels| Diagram::new(create_nested_chart(levels).outline()).mermaid();
    assert!(!create_source(12).contains("left out"));
    let source = create_source(13);
    assert!(source.contains("1 of 13 states and their edges are left out"));
    assert!(source.contains("\"Level12 #8230;\"") && !source.contains("s13"));
}

#[test]
fn mermaid_source_fills_but_does_not_exceed_50_000_characters() {
    for state_count in [300, 5000] {
        let source = Diagram::new(create_flat_chart(state_count).outline()).mermaid();
        assert_matches!(source.len(), 49_000..=50_000);
        let omitted_count = state_count - source.matches("state \"Room").count();
        assert!(source.contains(&format!("{omitted_count} of {state_count} states")));
    }
}
