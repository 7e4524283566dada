//! Each example prints what it is meant to.

#[allow(dead_code)]
#[path = "../examples/boss/main.rs"]
mod boss;
#[allow(dead_code)]
#[path = "../examples/cube.rs"]
mod cube;
#[allow(dead_code)]
#[path = "../examples/custom_life.rs"]
mod custom_life;
#[allow(dead_code)]
#[path = "../examples/enemy/main.rs"]
mod enemy;
#[allow(dead_code)]
#[path = "../examples/flock.rs"]
mod flock;
#[allow(dead_code)]
#[path = "../examples/handover.rs"]
mod handover;
#[allow(dead_code)]
#[path = "../examples/hero.rs"]
mod hero;
#[cfg(feature = "toml")]
#[allow(dead_code)]
#[path = "../examples/hot_reload/main.rs"]
mod hot_reload;
#[allow(dead_code)]
#[path = "../examples/platformer.rs"]
mod platformer;
#[allow(dead_code)]
#[path = "../examples/rollback.rs"]
mod rollback;
#[allow(dead_code)]
#[path = "../examples/skills.rs"]
mod skills;
#[allow(dead_code)]
#[path = "../examples/squad.rs"]
mod squad;

#[test]
fn hero_walks_while_the_key_is_held() {
    insta::assert_snapshot!(hero::story("..www..").unwrap());
}

#[test]
fn boss_fights_through_three_phases_in_both_forms() {
    let derived =
        boss::play_fight(hfsm_core::Machine::new(boss::chart::BossState::chart())).unwrap();
    #[cfg(feature = "toml")]
    assert_eq!(
        boss::play_fight(hfsm_core::Machine::new(boss::file::load_chart().unwrap())).unwrap(),
        derived
    );
    insta::assert_snapshot!(derived);
}

#[test]
fn cube_idles_runs_and_reverts_after_a_hop() {
    insta::assert_snapshot!(cube::story().unwrap());
}

#[test]
fn skills_yield_only_to_death() {
    insta::assert_snapshot!(skills::story().unwrap());
}

#[test]
fn custom_life_winds_up_for_three_ticks() {
    insta::assert_snapshot!(custom_life::story().unwrap());
}

#[test]
fn handover_passes_the_speed_on() {
    insta::assert_snapshot!(handover::story().unwrap());
}

#[test]
fn platformer_resumes_in_mid_air_and_buffers_a_jump() {
    insta::assert_snapshot!(platformer::story().unwrap());
}

#[test]
fn rollback_replays_to_the_same_checksum() {
    insta::assert_snapshot!(rollback::story().unwrap());
}

#[test]
fn squad_obeys_within_the_step_and_ignores_an_unknown_order() {
    insta::assert_snapshot!(squad::story().unwrap());
}

#[test]
fn flock_passes_the_alarm_on_by_one_neighbour_per_tick() {
    insta::assert_snapshot!(flock::story().unwrap());
}

#[test]
fn enemy_fights_to_the_death() {
    insta::assert_snapshot!(enemy::story().unwrap());
}

#[cfg(feature = "toml")]
#[test]
fn hot_reload_keeps_the_guards_through_broken_and_half_written_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("guard.toml");
    let story = hot_reload::story(&path).unwrap();
    insta::assert_snapshot!(story.replace(path.to_str().unwrap(), "guard.toml"));
}

#[cfg(feature = "toml")]
#[test]
fn hot_reload_rejects_every_truncation_however_often_it_is_read() {
    let original = include_str!("../examples/charts/guard.toml");
    // Without its last key, the added edge is still valid, and nothing of `original` is missing.
    let added_edge = "[[root.edges]]\nafter = '9s'\nto = 'Rest'\nguard = { energy_below = 50 }\n";
    let edited = original.replace("# end of chart", &format!("{added_edge}# end of chart"));
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("guard.toml");
    let file = hfsm_core::ChartFile::from_toml("guard.toml", original).unwrap();
    let mut session = hot_reload::Session::new(&file).unwrap();

    for length in 0..edited.trim_end().len() {
        std::fs::write(&path, &edited.as_bytes()[..length]).unwrap();
        // The second reload is the one that `chmod` or `touch` triggers.
        for report in [session.reload(&path), session.reload(&path)] {
            assert!(report.ends_with("The old chart goes on."), "{length} bytes: {report}");
        }
    }
    std::fs::write(&path, edited.replace('\n', "\r\n")).unwrap();
    assert!(session.reload(&path).starts_with("Reloaded."));
}
