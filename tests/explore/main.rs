//! Exploration, and the comparison of machines that it rests on.

mod brute_force;
mod charts;
mod comparison;
mod failures;
mod limits;
mod outputs;
mod random_chart;
mod situations;
mod traces;

#[allow(dead_code)]
#[path = "../../examples/explore.rs"]
mod example;

// The random trees and edges of the property tests, which name each other from the root of their crate.
#[allow(dead_code)]
#[path = "../properties/agent.rs"]
mod agent;
#[allow(dead_code)]
#[path = "../properties/blueprint.rs"]
mod blueprint;
#[allow(dead_code)]
#[path = "../properties/cases.rs"]
mod cases;
#[allow(dead_code)]
#[path = "../properties/rules.rs"]
mod rules;
#[allow(dead_code)]
#[path = "../properties/wiring.rs"]
mod wiring;

#[test]
fn example_prints_the_counterexample_and_the_corrected_table() {
    insta::assert_snapshot!("example", example::story().unwrap());
}
