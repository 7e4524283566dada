//! Runs the binary in a temporary directory that holds the sample charts.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub struct Directory(TempDir);

pub struct Outcome {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Directory {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        for sample in
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/charts").read_dir().unwrap()
        {
            let sample = sample.unwrap();
            fs::copy(sample.path(), directory.path().join(sample.file_name())).unwrap();
        }
        Self(directory)
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs `hfsm` with the space-separated `arguments`.
    pub fn run(&self, arguments: &str, stdin: &str) -> Outcome {
        self.write("stdin", stdin);
        let output = Command::new(env!("CARGO_BIN_EXE_hfsm"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .env("NO_COLOR", "1")
            .stdin(File::open(self.0.path().join("stdin")).unwrap())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { exit_code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}--- stderr\n{}--- exit code {}", self.stdout, self.stderr, self.exit_code)
    }
}
