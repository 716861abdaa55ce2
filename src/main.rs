//! The `tierfit` program.

fn main() -> std::process::ExitCode {
    tierfit::run()
}
