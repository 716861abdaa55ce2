//! The `tierfit` program.

fn main() -> std::process::ExitCode {
    tierfit::cli::run()
}
