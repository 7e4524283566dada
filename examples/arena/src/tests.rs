//! The game, played through its keys.

use std::fs;

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode;

use crate::app::App;
use crate::chart::{Body, Guard};
use crate::game::{Ending, Game, Hero};
use crate::view;

/// Runs right into a fight, blasts it, and turns up.
const OPENING: [(char, u32); 4] = [('d', 50), ('s', 25), (' ', 20), ('w', 10)];

fn new_app() -> App {
    App::new(1, "no such folder".into()).unwrap()
}

/// Presses each key, and lets that many frames pass.
fn play(app: &mut App, keys: &[(char, u32)]) {
    for &(key, frames) in keys {
        app.press(KeyCode::Char(key)).unwrap();
        for _ in 0..frames {
            if app.is_running() {
                app.step().unwrap();
            }
        }
    }
}

fn screen(app: &App, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| view::draw(frame, app)).unwrap();
    let buffer = terminal.backend().buffer();
    let row = |y| String::from_iter((0..width).map(|x| buffer[(x, y)].symbol()));
    Vec::from_iter((0..height).map(row)).join("\n")
}

fn everything(game: &Game) -> (u32, Hero, usize, Vec<(Option<Guard>, Body)>) {
    let guards = game.guards.iter().map(|(id, body)| (game.guards.leaf(id), body.clone()));
    (game.ticks, game.hero, game.gems.len(), guards.collect())
}

#[test]
fn frame_shows_the_fight_beside_the_tree_and_the_counts() {
    let mut app = new_app();
    play(&mut app, &OPENING);
    insta::assert_snapshot!(screen(&app, 100, 30));
}

#[test]
fn small_terminal_loses_the_panel_and_then_asks_for_room() {
    let app = new_app();
    for width in [0, 1, 43, 44, 79, 80, 300] {
        for height in [0, 1, 15, 16, 18, 24, 90] {
            let screen = screen(&app, width, height);
            assert_eq!(screen.contains('@'), width >= 44 && height >= 16, "{screen}");
            assert_eq!(screen.contains("Stunned"), width >= 80 && height >= 18, "{screen}");
        }
    }
    assert!(screen(&app, 43, 16).contains("The arena needs 44x16."));
}

#[test]
fn pause_holds_the_game_and_a_step_is_one_tick() {
    let mut app = new_app();
    play(&mut app, &[('d', 5), ('p', 9)]);
    assert_eq!(app.game.ticks, 5);
    play(&mut app, &[('.', 9), ('.', 9)]);
    assert_eq!(app.game.ticks, 7);
    play(&mut app, &[('p', 3)]);
    assert_eq!(app.game.ticks, 10);
}

#[test]
fn rewind_goes_back_exactly_and_the_same_keys_repeat_the_game() {
    let mut app = new_app();
    play(&mut app, &OPENING[..2]);
    let before = everything(&app.game);
    play(&mut app, &OPENING[2..]);
    let after = everything(&app.game);

    play(&mut app, &[('r', 9), ('r', 9)]);
    assert_eq!(everything(&app.game), before);
    play(&mut app, &OPENING[2..]);
    assert_eq!(everything(&app.game), after);
}

#[test]
fn hero_who_never_turns_loses_and_can_take_it_back() {
    let mut app = new_app();
    play(&mut app, &[('d', 3000)]);
    assert_eq!(app.game.ending(), Some(Ending::Lost));
    play(&mut app, &[('r', 0)]);
    assert_eq!((app.game.ending(), app.game.hero.hearts), (None, 1));
}

#[test]
fn rewind_reaches_back_ten_seconds() {
    let mut app = new_app();
    app.game.hero.hearts = 1000;
    play(&mut app, &[('d', 400)]);
    play(&mut app, &[('r', 0); 30]);
    assert_eq!(app.game.ticks, 100);
}

#[test]
fn last_gem_wins() {
    let mut app = new_app();
    app.game.gems = vec![app.game.hero.at + 10.0 * glam::Vec2::X];
    play(&mut app, &[('d', 30)]);
    assert_eq!((app.game.ending(), app.game.ticks), (Some(Ending::Won), 13));
}

#[test]
fn replay_takes_a_free_name_and_leaves_the_game_alone() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("arena-replay-1.html"), "mine").unwrap();
    let mut app = App::new(1, folder.path().into()).unwrap();
    play(&mut app, &OPENING[..3]);
    let before = everything(&app.game);

    play(&mut app, &[('o', 9)]);
    assert_eq!(app.notice.unwrap(), "Wrote arena-replay-2.html. Open it in a browser.");
    assert!(read("arena-replay-2.html").contains("send Blast"));
    assert_eq!(read("arena-replay-1.html"), "mine");
    assert_eq!(everything(&app.game), before);
}

#[test]
fn replay_that_fails_says_why() {
    let mut app = new_app();
    play(&mut app, &[('o', 0)]);
    assert_eq!(app.notice.as_deref(), Some("No replay: nothing has happened yet"));
    play(&mut app, &[('d', 1), ('o', 0)]);
    assert!(app.notice.unwrap().starts_with("No replay: cannot write arena-replay-1.html: "));
}
