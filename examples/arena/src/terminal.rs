//! The terminal: taking it over, the loop of frames and keys, and giving it back.

use std::io::{IsTerminal, stdin, stdout};
use std::time::Instant;

use anyhow::{Context, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};

use crate::app::App;
use crate::game::TICK;
use crate::view;

pub fn play(app: &mut App) -> anyhow::Result<()> {
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "the arena needs a terminal; run it in one, without redirecting its input or output"
    );
    // `try_init` also sets a panic hook that restores the terminal.
    let result = ratatui::try_init()
        .context("cannot set up the terminal")
        .and_then(|mut terminal| run(&mut terminal, app));
    ratatui::restore();
    result
}

fn run(terminal: &mut DefaultTerminal, app: &mut App) -> anyhow::Result<()> {
    loop {
        let next_frame = Instant::now() + TICK;
        if app.is_running() {
            app.step()?;
        }
        let area = terminal.draw(|frame| view::draw(frame, app))?.area;
        while event::poll(next_frame.saturating_duration_since(Instant::now()))? {
            match event::read()?.as_key_event() {
                Some(key) if key.is_release() => {}
                Some(key) if quits(key) => return Ok(()),
                Some(key) => app.press(key.code)?,
                None => {}
            }
        }
        // Nobody should be hit while they cannot see.
        app.paused |= !view::fits(area);
    }
}

fn quits(key: KeyEvent) -> bool {
    matches!(
        (key.code, key.modifiers),
        (KeyCode::Char('q') | KeyCode::Esc, _) | (KeyCode::Char('c'), KeyModifiers::CONTROL)
    )
}
