//! `zoneline completions`: a script that completes commands and flags in a shell.

use clap::{Args, Command};
use clap_complete::Shell;

use super::report::Report;

const EXAMPLES: &str = "Examples:
  zoneline completions bash > ~/.local/share/bash-completion/completions/zoneline
  zoneline completions fish > ~/.config/fish/completions/zoneline.fish";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments, mut command: Command) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "zoneline", &mut script);
    Report::plain(String::from_utf8_lossy(&script).into_owned())
}
