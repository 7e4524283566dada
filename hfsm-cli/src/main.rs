//! The `hfsm` command, which works on chart files without their hooks.

mod check;
mod command;
mod diagnostic;
mod explore;
mod load;
mod output;
mod run;
mod simulation;
mod stubs;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use hfsm_core::{Diagram, Recorder};

use self::load::process_file;
use self::output::Output;

/// Checks, draws, runs, explores and converts state charts.
///
/// The extension of a FILE gives its format: .scxml or .xml, .json (a chart or an XState machine), .ron, or
/// else TOML.
#[derive(Parser)]
#[command(name = "hfsm", version)]
enum Arguments {
    /// Print the mistakes and lints of each file, and the hooks that it needs
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Draw a chart
    Draw {
        file: PathBuf,
        /// [default: by the extension of --output, else mermaid]
        #[arg(short, long)]
        format: Option<DiagramFormat>,
        #[command(flatten)]
        output: Output,
    },
    /// Play a chart from commands on stdin
    #[command(after_help = command::HELP)]
    Run(run::Options),
    /// Print the transition table, the dead ends and the unreachable states
    Explore(explore::Options),
    /// Write a chart as TOML, or as SCXML for a visual editor
    Convert {
        file: PathBuf,
        /// [default: by the extension of --output, else toml]
        #[arg(short, long, visible_alias = "to")]
        format: Option<ChartFormat>,
        #[command(flatten)]
        output: Output,
    },
    /// Print a JSON Schema of the chart format
    Schema,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum DiagramFormat {
    #[default]
    Mermaid,
    #[value(alias = "gv")]
    Dot,
    /// A page that works offline
    #[value(alias = "htm")]
    Html,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ChartFormat {
    #[default]
    Toml,
    #[value(alias = "xml")]
    Scxml,
}

fn execute(arguments: Arguments) -> Result<ExitCode> {
    match arguments {
        Arguments::Check { files } => return check::check_files(&files),
        Arguments::Run(options) => return run::run_chart(&options),
        Arguments::Explore(options) => explore::print_exploration(&options)?,
        Arguments::Draw { file, format, output } => {
            let outline = process_file(&file, |file| file.outline())?;
            output.write(&match output.select_format(format) {
                DiagramFormat::Mermaid => Diagram::new(&outline).mermaid(),
                DiagramFormat::Dot => Diagram::new(&outline).dot(),
                DiagramFormat::Html => Recorder::new().html(&outline, &load::get_title(&file)),
            })?;
        }
        Arguments::Convert { file, format, output } => {
            output.write(&process_file(&file, |file| match output.select_format(format) {
                ChartFormat::Toml => file.to_toml(),
                ChartFormat::Scxml => file.to_scxml(),
            })?)?;
        }
        Arguments::Schema => io::stdout().write_all(include_bytes!("chart.schema.json"))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    execute(Arguments::parse()).unwrap_or_else(|error| {
        // A reader such as `head` closes the pipe when it has enough.
        if error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe) {
            diagnostic::print_error(&error);
        }
        ExitCode::FAILURE
    })
}
