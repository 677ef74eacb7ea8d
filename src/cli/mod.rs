//! The command line. With no command it opens the standalone window.

mod args;
mod console;
mod learn;
mod perform;

use std::process::ExitCode;

use clap::Parser;

use crate::app::{self, Start};
use args::{Arguments, Command};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Runs the `handoscope` program with the process's arguments.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome: Result<(), Failure> = match arguments.command {
        None => app::run(Start::AsLeft),
        Some(Command::Open { path }) => app::run(Start::With(path)),
        Some(Command::Demo(arguments)) => {
            arguments.output.map_or_else(|| app::run(Start::Demo), |path| perform::demo(&path))
        }
        Some(Command::Finger(arguments)) => perform::finger(&arguments),
        Some(Command::Animate(arguments)) => perform::animate(&arguments),
        Some(Command::Render(arguments)) => perform::render(&arguments),
        Some(Command::Train(arguments)) => learn::train(&arguments),
        Some(Command::Eval(arguments)) => learn::eval(&arguments),
    };
    outcome.map_or_else(
        |failure| {
            console::tell("error", &failure);
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
