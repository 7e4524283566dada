//! The option `--output`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Output {
    /// Write to this file instead of stdout
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    path: Option<PathBuf>,
}

impl Output {
    /// Returns `format`, or else the one that the file's extension names, or else the default.
    pub fn select_format<F: ValueEnum + Default>(&self, format: Option<F>) -> F {
        let parse_extension = || F::from_str(self.path.as_ref()?.extension()?.to_str()?, true).ok();
        format.or_else(parse_extension).unwrap_or_default()
    }

    pub fn write(&self, text: &str) -> Result<()> {
        match &self.path {
            Some(path) => write_file(path, text),
            None => Ok(io::stdout().write_all(text.as_bytes())?),
        }
    }
}

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("{}: cannot be written", path.display()))
}
