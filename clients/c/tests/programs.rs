//! Compiles C programs against the shared library, and runs them against the demo world.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_what_the_source_generates() {
    let config = cbindgen::Config::from_file(Path::new(CRATE).join("cbindgen.toml")).unwrap();
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(Path::new(CRATE).join("src/lib.rs"));
    let (mut generated, path) = (Vec::new(), Path::new(CRATE).join("include/zoneline.h"));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == generated, "run this test with UPDATE_HEADER=1");
}

/// Returns its output.
fn compile_and_run(source: &str, folder: &Path, url: &str) -> String {
    let (file, program) = (folder.join("program.c"), folder.join("program"));
    std::fs::write(&file, source).unwrap();
    // Cargo puts the library beside this test.
    let libraries = std::env::current_exe().unwrap().with_file_name("");
    let mut compile = Command::new("cc");
    compile.args(["-Wall", "-Wextra", "-Werror", "-o"]).arg(&program).arg(&file);
    compile.arg(format!("-I{CRATE}/include")).arg("-L").arg(&libraries).args([
        "-lzoneline_c",
        "-lm",
        "-pthread",
    ]);
    assert!(compile.arg(format!("-Wl,-rpath,{}", libraries.display())).status().unwrap().success());
    let output = Command::new(program).arg(url).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_engine_plays_the_demo_world() {
    let folder = tempfile::TempDir::new().unwrap();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let database = format!("sqlite://{}/world.db", folder.path().display());
    let arguments = [
        "zoneline",
        "--listen",
        &address,
        "--database",
        &database,
        "--http",
        "127.0.0.1:0",
        "--admin",
        "127.0.0.1:0",
    ];
    let arguments = arguments.map(String::from);
    std::thread::spawn(|| zoneline::Setup::default().run(arguments));
    let deadline = Instant::now() + Duration::from_secs(60);
    while TcpStream::connect(&address).is_err() {
        assert!(Instant::now() < deadline, "the server did not start");
        std::thread::sleep(Duration::from_millis(10));
    }

    let output = compile_and_run(include_str!("engine.c"), folder.path(), &address);
    assert!(output.ends_with("each completed once\n"), "{output}");
}
