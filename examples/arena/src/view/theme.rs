//! Colours and glyphs, from the 256 colours that nearly every terminal has.

use ratatui::style::Color;
use ratatui::widgets::{Block, BorderType};

use crate::chart::Guard;

pub const GROUND: Color = Color::Indexed(233);
pub const FAINT: Color = Color::Indexed(238);
pub const MUTED: Color = Color::Indexed(245);
pub const TEXT: Color = Color::Indexed(253);
pub const HERO: Color = Color::Indexed(51);
pub const BLAST: Color = Color::Indexed(24);
pub const GEM: Color = Color::Indexed(48);
pub const HARM: Color = Color::Indexed(197);
pub const DANGER: Color = Color::Indexed(52);

/// How a guard in `state` is drawn. Parents have no glyph.
pub fn look(state: Guard) -> (char, Color) {
    match state {
        Guard::Up | Guard::Patrol | Guard::Combat | Guard::Attack => (' ', TEXT),
        Guard::Idle => ('o', Color::Indexed(60)),
        Guard::Walk => ('o', Color::Indexed(110)),
        Guard::Chase => ('●', Color::Indexed(214)),
        Guard::Windup => ('▲', Color::Indexed(202)),
        Guard::Strike => ('X', HARM),
        Guard::Recover => ('•', Color::Indexed(137)),
        Guard::Flee => ('~', Color::Indexed(177)),
        Guard::Stunned => ('*', Color::Indexed(227)),
        Guard::Down => ('_', MUTED),
    }
}

pub fn frame(title: &str) -> Block<'_> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(FAINT)
        .title(title)
        .title_style(MUTED)
}
