//! Drawing a frame: the layout, and the lines and messages around the field and the panel.

mod field;
mod panel;
mod theme;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Wrap};

use self::theme::{FAINT, GEM, GROUND, HARM, HERO, MUTED, TEXT};
use crate::app::App;
use crate::game::{Ending, GEMS, Game, HEARTS, RECHARGE_TICKS};

const SMALLEST: Size = Size::new(44, 16);
const BASE: Style = Style::new().fg(TEXT).bg(GROUND);
const KEYS: [(&str, &str); 8] = [
    ("←↑↓→", "steer"),
    ("space", "blast"),
    ("p", "pause"),
    (".", "step"),
    ("r", "rewind"),
    ("o", "replay"),
    ("n", "new"),
    ("q", "quit"),
];

pub fn fits(area: Rect) -> bool {
    area.width >= SMALLEST.width && area.height >= SMALLEST.height
}

pub fn draw(frame: &mut Frame, app: &App) {
    let area = frame.area();
    frame.buffer_mut().set_style(area, BASE);
    if !fits(area) {
        let plea = format!("The arena needs {SMALLEST}. Enlarge the terminal, or press q.");
        return frame.render_widget(Paragraph::new(plea).wrap(Wrap { trim: true }), area);
    }

    let footer = footer(app);
    let footer_rows = footer.width().div_ceil(area.width.into()) as u16;
    let [top, middle, bottom] =
        area.layout(&Layout::vertical([Length(1), Fill(1), Length(footer_rows)]));
    let has_panel = middle.width >= SMALLEST.width + panel::WIDTH && middle.height >= panel::HEIGHT;
    let panel_width = if has_panel { panel::WIDTH } else { 0 };
    let [left, right] = middle.layout(&Layout::horizontal([Fill(1), Length(panel_width)]));

    frame.render_widget(header(&app.game), top);
    field::draw(frame, left, &app.game);
    if has_panel {
        panel::draw(frame, right, &app.game);
    }
    frame.render_widget(Paragraph::new(footer).wrap(Wrap { trim: false }), bottom);
    draw_message(frame, left, app);
}

fn header(game: &Game) -> Line<'static> {
    let mut line = Line::from(" ");
    line.extend(meter(["♥", "♡"], game.hero.hearts, HEARTS, HARM));
    line.push_span(format!("  ◆ {}/{GEMS}", GEMS - game.gems.len()).fg(GEM));
    line.push_span("  blast ".fg(MUTED));
    let charge = 6 * (RECHARGE_TICKS - game.hero.recharge) / RECHARGE_TICKS;
    line.extend(meter(["■", "·"], charge, 6, if game.hero.recharge == 0 { HERO } else { MUTED }));
    line.push_span(format!("  {:.1} s", game.time().as_secs_f32()).fg(MUTED));
    line
}

fn meter([full, empty]: [&str; 2], value: u32, most: u32, color: Color) -> [Span<'static>; 2] {
    [full.repeat(value as usize).fg(color), empty.repeat((most - value) as usize).fg(FAINT)]
}

fn footer(app: &App) -> Line<'static> {
    match &app.notice {
        Some(notice) => Line::from(format!(" {notice}")),
        // The no-break space keeps a key with its action when the line wraps.
        None => KEYS
            .iter()
            .flat_map(|(key, action)| {
                [format!(" {key}").bold(), format!("\u{a0}{action} ").fg(MUTED)]
            })
            .collect(),
    }
}

fn draw_message(frame: &mut Frame, field: Rect, app: &App) {
    let seconds = app.game.time().as_secs_f32();
    let lines = match app.game.ending() {
        Some(Ending::Won) => vec![
            format!("All {GEMS} gems in {seconds:.1} s!").fg(GEM).bold(),
            "n starts a new arena".into(),
        ],
        Some(Ending::Lost) => {
            vec!["The guards got you.".fg(HARM).bold(), "r rewinds, n starts a new arena".into()]
        }
        None if app.game.ticks == 0 => vec![
            format!("Gather the {GEMS} gems. They heal.").fg(GEM).bold(),
            "Turn away from red ground.".into(),
            "An arrow key or WASD starts.".into(),
        ],
        None if app.paused => {
            return frame.render_widget(Line::from(" paused ".reversed()).centered(), field);
        }
        None => return,
    };
    let area = Rect { y: field.y + 1, height: lines.len() as u16 + 2, ..field };
    let area = area.centered_horizontally(Length(37));
    let text = Paragraph::new(Vec::from_iter(lines.into_iter().map(Line::from)));
    frame.render_widget(Clear, area);
    frame.render_widget(text.centered().style(BASE).block(theme::frame("")), area);
}
