//! Guards go on with their rounds while you edit their chart file.
//!
//! ```text
//! cargo run --all-features --example hot_reload -- examples/charts/guard.toml
//! ```

mod guards;

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use guards::{Game, Guards};
use hfsm_core::{ChartFile, Life, Registry, Statechart};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

const FRAME: Duration = Duration::from_millis(100);
/// Editors save in several steps, so the file is read only once it has been left alone this long.
const QUIET: Duration = Duration::from_millis(300);
/// The last line of a complete file. A truncated TOML file can be a valid chart, and no comparison
/// with the previous chart can distinguish it from an edit.
const END_MARKER: &str = "# end of chart";

/// Runs three guards, and reloads their chart whenever the file is saved.
#[derive(Parser)]
struct Arguments {
    /// The chart, in TOML
    #[arg(default_value = "examples/charts/guard.toml")]
    file: PathBuf,
}

pub struct Session {
    hooks: Registry<Life, Game>,
    guards: Guards,
}

impl Session {
    pub fn new(file: &ChartFile) -> Result<Self> {
        let hooks = guards::hooks();
        let guards = guards::spawn(file.chart(&hooks, Statechart)?);
        Ok(Self { hooks, guards })
    }

    /// Migrates the guards to the chart in `path`, and returns the report or the error message.
    pub fn reload(&mut self, path: &Path) -> String {
        self.try_reload(path).unwrap_or_else(|error| format!("{error:#}\nThe old chart goes on."))
    }

    fn try_reload(&mut self, path: &Path) -> Result<String> {
        let chart = read_complete_file(path)?.chart(&self.hooks, Statechart)?;
        let mut report = String::from("Reloaded.");
        for (guard, migration) in self.guards.migrate(&(), &chart)? {
            migration
                .to_string()
                .lines()
                .try_for_each(|line| write!(report, "\n{guard}: {line}"))?;
        }
        Ok(report)
    }
}

/// Parses the file at `path`, and fails unless it ends with [`END_MARKER`].
fn read_complete_file(path: &Path) -> Result<ChartFile> {
    // One read serves both checks, so that a concurrent write cannot come between them.
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(ChartFile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| name.clone())?;
    let mut file = ChartFile::from_toml(&name, &bytes)?;
    ensure!(
        bytes.trim_ascii_end().ends_with(END_MARKER.as_bytes()),
        "{name}: the file may be truncated; if it is complete, make `{END_MARKER}` its last line"
    );
    file.read_includes(path.parent().context("the path has no directory")?)?;
    Ok(file)
}

/// What `main` prints while someone edits the copy of `guard.toml` that this makes at `path`.
#[allow(dead_code, reason = "the tests call it")]
pub fn story(path: &Path) -> Result<String> {
    let original = include_str!("../charts/guard.toml");
    let tuned = original.replace("walk = 4.0", "walk = 9.0");
    let half = &tuned[..tuned.rfind("parent").context("the last state has a parent")?];
    let renamed = tuned.replace("Rest", "Sleep");
    let edits = [&tuned, &tuned.replace("turn", "trun"), half, "", &tuned, &renamed];

    let mut session = Session::new(&ChartFile::from_toml("guard.toml", original)?)?;
    let mut story = String::new();
    for edit in edits {
        (0..5).try_for_each(|_| session.guards.tick(&(), FRAME))?;
        std::fs::write(path, edit)?;
        writeln!(story, "{}\n{}", guards::picture(&session.guards), session.reload(path))?;
    }
    Ok(story + &guards::picture(&session.guards))
}

fn main() -> Result<()> {
    let path = Arguments::parse().file;
    let (sender, events) = mpsc::channel();
    // Without the mask, reading the file would count as a change.
    let config = Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(sender, config)?;
    // The directory, because the file may include others, and many editors replace a file with a new one.
    let real = path.canonicalize().with_context(|| path.display().to_string())?;
    watcher.watch(real.parent().context("this is not a file")?, RecursiveMode::Recursive)?;

    let mut session = Session::new(&ChartFile::read(&path)?)?;
    println!("Edit and save {}. Ctrl-C quits.", path.display());
    let mut changed = None;
    for frame in 0u64.. {
        for event in events.try_iter() {
            let event = event?;
            let is_chart = |path: &PathBuf| path.extension() == real.extension();
            if event.need_rescan() || event.paths.iter().any(is_chart) {
                changed = Some(Instant::now());
            }
        }
        if changed.take_if(|changed| changed.elapsed() >= QUIET).is_some() {
            println!("{}", session.reload(&path));
        }
        // A valid chart can still fail as it runs, and the next edit may be the cure.
        if let Err(error) = session.guards.tick(&(), FRAME) {
            println!("{error}");
        }
        if frame % 10 == 0 {
            println!("{}", guards::picture(&session.guards));
        }
        std::thread::sleep(FRAME);
    }
    Ok(())
}
