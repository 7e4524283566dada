//! Files that include other files: which they need, and how those are handed in.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::Path;

use super::report::Report;
use super::value::Value;
use super::{ChartFile, FileError};

/// A position in the `n`-th included file is offset by `n` times this.
pub(super) const FILE_STRIDE: usize = ChartFile::MAX_BYTES + 1;

impl ChartFile {
    /// How many different files one can include, directly or not.
    pub const MAX_INCLUDES: usize = 250;

    /// The files that this one includes, directly or not, and has not been given. Their paths are
    /// relative to its directory, with `/` as the separator.
    ///
    /// [`read`](Self::read) leaves none. A program that gets its files in another way passes each to
    /// [`include`](Self::include), until none is left.
    pub fn missing_includes(&self) -> Vec<String> {
        let mut known = BTreeSet::new();
        let paths = self.list_missing_includes().map(|(path, _)| path);
        paths.filter(|path| known.insert(path.clone())).collect()
    }

    /// Supplies the included file at `path`, which is one of [`missing_includes`](Self::missing_includes).
    ///
    /// It fails beyond [`MAX_INCLUDES`](Self::MAX_INCLUDES) files, or [`MAX_BYTES`](Self::MAX_BYTES) in all.
    ///
    /// ```
    /// use hfsm_core::ChartFile;
    ///
    /// let mut door = ChartFile::from_toml("door.toml", "version = 1\nstates.Shut.include = 'lock.toml'")?;
    /// assert_eq!(door.missing_includes(), ["lock.toml"]);
    /// door.include("lock.toml", ChartFile::from_toml("lock.toml", "version = 1\nstates.Locked = {}")?)?;
    /// assert!(door.outline()?.find("Shut.Locked").is_some());
    /// # Ok::<(), hfsm_core::FileError>(())
    /// ```
    pub fn include(&mut self, path: impl Into<String>, file: Self) -> Result<(), FileError> {
        let path = path.into();
        self.includes.retain(|(known, _)| *known != path);
        let files = self.includes.iter().map(|(_, file)| file).chain([&*self, &file]);
        if files.map(|file| file.source().map_or(0, str::len)).sum::<usize>() > Self::MAX_BYTES {
            return Err(FileError::TooLarge { file: self.name.clone() });
        }
        if self.includes.len() == Self::MAX_INCLUDES {
            let message = format_args!(
                "a chart can include at most {} files; merge some",
                Self::MAX_INCLUDES
            );
            return Err(self.report_unreadable_include(&path, message));
        }
        self.includes.push((path, Self { includes: Vec::new(), ..file }));
        Ok(())
    }

    /// The error for a [missing include](Self::missing_includes) that cannot be supplied. It gives `cause`
    /// at the line that names `path`.
    pub fn report_unreadable_include(
        &self,
        path: &str,
        cause: impl core::fmt::Display,
    ) -> FileError {
        let include = self.list_missing_includes().find(|(known, _)| known == path);
        self.create_error(include.map_or(0, |(_, at)| at), cause)
    }

    /// The paths that [`include`](Self::include) has been given, so that a program can watch them.
    pub fn included_paths(&self) -> impl Iterator<Item = &str> {
        self.includes.iter().map(|(path, _)| path.as_str())
    }

    /// Reads the [missing includes](Self::missing_includes) from `directory`, as [`read`](Self::read) does.
    pub fn read_includes(&mut self, directory: impl AsRef<Path>) -> Result<(), FileError> {
        loop {
            let missing = Vec::from_iter(self.list_missing_includes());
            if missing.is_empty() {
                return Ok(());
            }
            for (path, at) in missing {
                if self.find_included(&path).is_some() {
                    continue;
                }
                match Self::read_alone(&directory.as_ref().join(&path)) {
                    Err(error @ FileError::Unreadable { .. }) => {
                        return Err(self.create_error(at, error));
                    }
                    file => self.include(path, file?)?,
                }
            }
        }
    }

    /// The file at `path`, and the offset of its positions.
    pub(super) fn find_included(&self, path: &str) -> Option<(&Self, usize)> {
        let index = self.includes.iter().position(|(known, _)| known == path)?;
        Some((&self.includes[index].1, (index + 1) * FILE_STRIDE))
    }

    /// Each path with the position of the key that names it.
    fn list_missing_includes(&self) -> impl Iterator<Item = (String, usize)> {
        let included = self.includes.iter().map(|(path, file)| (path.as_str(), file));
        let files = [("", self)].into_iter().chain(included).enumerate();
        let includes = files.flat_map(|(index, (includer, file))| {
            file.list_states().into_iter().filter_map(move |(_, table)| {
                let value = table.get("include")?;
                Some((resolve_path(includer, value).ok()?, index * FILE_STRIDE + value.at))
            })
        });
        includes.filter(|(path, _)| self.find_included(path).is_none())
    }

    pub(super) fn create_error(&self, at: usize, message: impl core::fmt::Display) -> FileError {
        let mut report = Report::default();
        report.add(at, message);
        self.error(report)
    }
}

/// The path in `value`, which the file at `includer` has, relative to the outermost file. The error is a message.
pub(super) fn resolve_path(includer: &str, value: &Value) -> Result<String, &'static str> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let path = value.as_text().filter(|path| !path.is_empty() && !path.starts_with('$'));
    let path =
        path.ok_or("`include` takes the path of a file, in quotes; it cannot be a parameter")?;
    if path.starts_with(SEPARATORS) || path.contains(':') {
        return Err("an included path is relative to this file; remove its root or drive");
    }
    let mut parts = Vec::from_iter(includer.split('/'));
    parts.pop();
    for part in path.split(SEPARATORS) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
