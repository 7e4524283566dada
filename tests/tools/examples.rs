//! Puts every example's chart into the gallery.

use hfsm_core::{EnterUpdate, StateBuilder, Statechart};

use crate::gallery::draw;

macro_rules! examples {
    ($($name:ident: $path:literal,)*) => {$(
        #[allow(dead_code)]
        #[path = $path]
        mod $name;
    )*};
}

examples! {
    cube: "../../examples/cube.rs",
    custom_life: "../../examples/custom_life.rs",
    handover: "../../examples/handover.rs",
    hero: "../../examples/hero.rs",
    platformer: "../../examples/platformer.rs",
    rollback: "../../examples/rollback.rs",
    skills: "../../examples/skills.rs",
    squad: "../../examples/squad.rs",
}

#[test]
#[ignore = "run by tests/browser"]
fn write_examples() {
    draw("arena", crate::chart::Guard::chart().outline());
    draw("cube", cube::Cube.chart(Statechart).unwrap().outline());
    draw("custom_life", custom_life::Golem.chart(custom_life::Ponderous).unwrap().outline());
    draw("enemy", crate::replay::enemy::chart::Enemy::chart().outline());
    draw("handover", handover::Horse::chart().outline());
    draw("hero", hero::Hero.chart(EnterUpdate).unwrap().outline());
    draw("platformer", platformer::Platformer.chart(Statechart).unwrap().outline());
    draw("rollback", rollback::Runner::chart().outline());
    draw("skills", skills::Caster::chart().outline());
    draw("squad", squad::Orders.chart(Statechart).unwrap().outline());
}

/// The JSON and RON files hold the same chart as one of these.
#[cfg(feature = "toml")]
#[test]
#[ignore = "run by tests/browser"]
fn write_chart_files() {
    for entry in std::fs::read_dir("examples/charts").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            let chart = hfsm_core::ChartFile::read(&path).unwrap().outline().unwrap();
            draw(&format!("file_{}", path.file_stem().unwrap().display()), &chart);
        }
    }
}
