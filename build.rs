//! These folders are embedded, so an edit to them must rebuild the crate.

fn main() {
    for folder in ["config", "migrations", "web/play", "web/console", "clients/js/src"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
