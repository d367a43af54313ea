//! The demo world and the migrations are embedded, so an edit to them must rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=config");
    println!("cargo::rerun-if-changed=migrations");
}
