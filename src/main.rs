//! The `zoneline` binary.

fn main() -> std::process::ExitCode {
    zoneline::Setup::default().run(std::env::args_os())
}
