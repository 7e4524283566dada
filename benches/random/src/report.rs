//! Prints measurements as Markdown tables.

use crate::contender::ContenderKind::{self, *};
use crate::harness::Measurement;

/// The reported ratios, as pairs of an hfsm contender and a peer.
const RATIOS: [(ContenderKind, ContenderKind); 10] = [
    (Derived, Match),
    (Derived, Statig),
    (Built, Match),
    (Built, Statig),
    (Built, Table),
    (DerivedCrowd, Match),
    (DerivedCrowd, Statig),
    (BuiltCrowd, Match),
    (BuiltCrowd, Statig),
    (BuiltCrowd, Table),
];

/// Prints the time and the ratios of each scenario.
pub fn print_details(agent_count: usize, measurements: &[Measurement]) {
    let mut header = Vec::from(["Scenario", "States", "Depth"].map(String::from));
    header.extend(ContenderKind::ALL.map(|kind| kind.get_name().to_owned()));
    let rows = measurements.iter().map(|measurement| {
        let scenario = measurement.scenario;
        let mut row = vec![
            scenario.format_name(),
            scenario.state_count.to_string(),
            scenario.depth.to_string(),
        ];
        let times = ContenderKind::ALL.map(|kind| measurement.get_nanos(kind));
        row.extend(times.map(|nanos| nanos.map(|nanos| format!("{nanos:.1}")).unwrap_or_default()));
        row
    });
    print_table("Nanoseconds for each agent and step", agent_count, header, rows.collect());

    let rows = measurements
        .iter()
        .map(|measurement| format_ratios(measurement.scenario.format_name(), &[measurement]));
    print_table(
        "Speed over the peer",
        agent_count,
        format_ratio_header("Scenario"),
        rows.collect(),
    );
}

/// Prints the range of each ratio over all the charts of each style.
pub fn print_summary(agent_count: usize, measurements: &[Measurement]) {
    let mut sorted = Vec::from_iter(measurements);
    sorted.sort_by_key(|measurement| measurement.scenario.style);
    let groups = sorted.chunk_by(|left, right| left.scenario.style == right.scenario.style);
    let rows = groups.map(|group| {
        format_ratios(format!("{} ({})", group[0].scenario.style, group.len()), group)
    });
    let header = format_ratio_header("Style (charts)");
    print_table("Range of the speed over the peer", agent_count, header, rows.collect());
}

fn format_ratio_header(label: &str) -> Vec<String> {
    let names =
        RATIOS.map(|(subject, peer)| format!("{} / {}", subject.get_name(), peer.get_name()));
    [label.to_owned()].into_iter().chain(names).collect()
}

/// Returns a row of `label` and the range of each ratio over `measurements`.
fn format_ratios(label: String, measurements: &[&Measurement]) -> Vec<String> {
    let cells = RATIOS.map(|(subject, peer)| {
        let mut ratios = Vec::from_iter(measurements.iter().filter_map(|measurement| {
            Some(measurement.get_nanos(peer)? / measurement.get_nanos(subject)?)
        }));
        ratios.sort_by(f64::total_cmp);
        match ratios[..] {
            [] => String::new(),
            [ratio] => format_ratio(ratio),
            [min, .., max] => format!("{} to {}", format_ratio(min), format_ratio(max)),
        }
    });
    [label].into_iter().chain(cells).collect()
}

/// Formats `ratio` with a third decimal if it is below 0.1, as is common in a debug build.
fn format_ratio(ratio: f64) -> String {
    let precision = if ratio < 0.1 { 3 } else { 2 };
    format!("{ratio:.precision$}")
}

/// Prints a table without the columns that are empty in all `rows`.
fn print_table(title: &str, agent_count: usize, header: Vec<String>, rows: Vec<Vec<String>>) {
    let columns = Vec::from_iter(
        (0..header.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())),
    );
    let print_row = |row: &Vec<String>| {
        let cells = Vec::from_iter(columns.iter().map(|&column| row[column].as_str()));
        println!("| {} |", cells.join(" | "));
    };
    println!("\n## {title}, {agent_count} {}\n", if agent_count == 1 { "agent" } else { "agents" });
    print_row(&header);
    println!("|---|{}", "--:|".repeat(columns.len() - 1));
    rows.iter().for_each(print_row);
}
