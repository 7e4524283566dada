//! The part of the arena around the hero.

use glam::{IVec2, Vec2};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};

use super::theme::{self, BLAST, DANGER, FAINT, GEM, GROUND, HARM, HERO};
use crate::chart::Guard;
use crate::game::{ARENA, BLAST_RADIUS, BLOW_RADIUS, Game, RECHARGE_TICKS};

/// How much of the arena a character covers.
const CELL: Vec2 = Vec2::new(1.0, 2.0);
const BLAST_TICKS: u32 = 6;

fn cell_of(at: Vec2) -> IVec2 {
    (at / CELL).round().as_ivec2()
}

struct Camera {
    area: Rect,
    /// The cell of the arena in the top left corner.
    corner: IVec2,
}

impl Camera {
    /// Follows the hero, but shows no more beyond the walls than it must.
    fn new(area: Rect, hero: Vec2) -> Self {
        let size = IVec2::new(area.width.into(), area.height.into());
        let slack = cell_of(ARENA) + 1 - size;
        let following = (cell_of(hero) - size / 2).min(slack + 1).max(IVec2::NEG_ONE);
        Self { area, corner: IVec2::select(slack.cmplt(IVec2::ZERO), slack / 2, following) }
    }

    fn cell_at(&self, position: Position) -> IVec2 {
        let (x, y) = (position.x - self.area.x, position.y - self.area.y);
        self.corner + IVec2::new(x.into(), y.into())
    }

    /// The position on the screen that is closest to `at`.
    fn closest(&self, at: Vec2) -> Position {
        let last = IVec2::new(self.area.width.into(), self.area.height.into()) - 1;
        let offset = (cell_of(at) - self.corner).clamp(IVec2::ZERO, last);
        Position::new(self.area.x + offset.x as u16, self.area.y + offset.y as u16)
    }

    fn sees(&self, at: Vec2) -> bool {
        self.cell_at(self.closest(at)) == cell_of(at)
    }
}

pub fn draw(frame: &mut Frame, area: Rect, game: &Game) {
    let hurt = game.hero.safe > 0;
    let border = theme::frame(" arena ").border_style(if hurt { HARM } else { FAINT });
    let camera = Camera::new(border.inner(area), game.hero.at);
    frame.render_widget(border, area);
    let buffer = frame.buffer_mut();

    let strikers = game.guards.in_state(Guard::Windup).chain(game.guards.in_state(Guard::Strike));
    let aims = Vec::from_iter(strikers.filter_map(|id| Some(game.guards.agent(id)?.aim)));
    for position in camera.area.positions() {
        let cell = camera.cell_at(position);
        let tint = tint(cell.as_vec2() * CELL, &aims, game);
        buffer[position].set_char(floor(cell)).set_fg(FAINT).set_bg(tint);
    }

    let mut put = |at, glyph, style: Style| {
        if camera.sees(at) {
            buffer[camera.closest(at)].set_char(glyph).set_style(style);
        }
    };
    let nearest = game.nearest_guard().0;
    for (id, body) in game.guards.iter() {
        let Some((glyph, color)) = game.guards.leaf(id).map(theme::look) else { continue };
        let style = Style::from(color);
        put(body.at, glyph, if id == nearest { style.bg(FAINT) } else { style });
    }
    for &gem in &game.gems {
        put(gem, '◆', Style::from(GEM).bold());
    }
    put(game.hero.at, '@', Style::from((GROUND, if hurt { HARM } else { HERO })).bold());

    // The nearest gem shows at the edge while it is out of sight.
    let distance = |gem: &&Vec2| gem.distance(game.hero.at);
    if let Some(&gem) = game.gems.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        && !camera.sees(gem)
    {
        buffer[camera.closest(gem)].set_char('◇').set_fg(GEM);
    }
}

/// The dots make the hero's motion visible where no guard is.
fn floor(cell: IVec2) -> char {
    if cell.min_element() < 0 || cell.cmpgt(cell_of(ARENA)).any() {
        '░'
    } else if cell.y % 2 == 0 && (cell.x + 2 * cell.y) % 8 == 0 {
        '·'
    } else {
        ' '
    }
}

fn tint(at: Vec2, aims: &[Vec2], game: &Game) -> Color {
    let blast_age = RECHARGE_TICKS - game.hero.recharge + 1;
    let wave = BLAST_RADIUS * blast_age as f32 / BLAST_TICKS as f32;
    if blast_age <= BLAST_TICKS && (wave - 3.0..wave).contains(&at.distance(game.hero.at)) {
        BLAST
    } else if aims.iter().any(|aim| aim.distance(at) < BLOW_RADIUS) {
        DANGER
    } else {
        GROUND
    }
}
