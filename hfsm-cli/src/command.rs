//! The commands that `hfsm run` reads.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::SignedDuration;

pub const HELP: &str = "\
Commands, one a line:
  send NAME              Send an event
  wait 1.5s              Let time pass
  set CONDITION true     Make a condition true or false; all start false
  set DELAY 2s           Give a named delay its length; until then it never elapses";

pub enum Command<'a> {
    Send(&'a str),
    Wait(Duration),
    SetCondition(&'a str, bool),
    SetDelay(&'a str, Duration),
}

/// Parses a trimmed `line`. Names can contain spaces.
pub fn parse_command(line: &str) -> Result<Command<'_>> {
    let (verb, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    Ok(match (verb, argument.trim_start()) {
        ("send", "") => bail!("`send` needs the name of an event"),
        ("send", event) => Command::Send(event),
        ("wait", duration) => Command::Wait(parse_duration(duration)?),
        ("set", argument) => {
            let (name, value) = (argument.rsplit_once(char::is_whitespace))
                .context("`set` needs a name and a value, as in `set armed true`")?;
            match value.parse() {
                Ok(value) => Command::SetCondition(name.trim_end(), value),
                Err(_) if value.starts_with(char::is_alphabetic) => {
                    bail!("expected `true` or `false`, found `{value}`")
                }
                Err(_) => Command::SetDelay(name.trim_end(), parse_duration(value)?),
            }
        }
        _ => bail!("unknown command `{verb}`; use `send`, `wait` or `set`"),
    })
}

fn parse_duration(text: &str) -> Result<Duration> {
    // jiff would read "1,500ms" as 1.5 ms.
    let duration = text.parse::<SignedDuration>().ok().filter(|_| !text.contains(','));
    (duration.and_then(|duration| duration.try_into().ok())).with_context(|| {
        format!("expected a duration such as `250ms`, `1.5s` or `48h`, found `{text}`")
    })
}
