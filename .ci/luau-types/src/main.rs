//! `luau-types DEFINITIONS SCRIPT...`

use std::error::Error;
use std::fs::read_to_string;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut paths, mut checker) = (std::env::args().skip(1), luau_analyze::Checker::new()?);
    checker.add_definitions(&read_to_string(paths.next().ok_or("name the definitions")?)?)?;
    let mut mistakes = 0;
    for path in paths {
        // It checks one file at a time, so a module has no type.
        let text = read_to_string(&path)?.replace("= require(", "= (require :: any)(");
        for found in checker.check(&text)?.diagnostics {
            eprintln!("{path}:{}: {}", found.line + 1, found.message);
            mistakes += 1;
        }
    }
    if mistakes == 0 { Ok(()) } else { Err(format!("{mistakes} mistakes").into()) }
}
