//! The `zoneline` binary.

fn main() -> std::process::ExitCode {
    zoneline::run(std::env::args_os())
}
