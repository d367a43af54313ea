//! The `zoneline` binary, tested from outside: real processes, sockets and databases.
//!
//! A name that starts like `t4_` is the test of a fault listed in `docs/testing.md`.

mod accounts;
mod audit;
mod backups;
#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod cluster;
mod commands;
mod containers;
mod database_faults;
mod database_recovery;
mod database_start;
mod economy;
mod fair_play;
mod frames;
mod goods;
mod harness;
mod hoarding;
mod inventory;
mod key_sets;
mod launch_day;
mod levels;
mod limits;
mod long_history;
#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod lost_replies;
mod map_formats;
mod model;
mod movement;
mod names;
mod one_client;
mod operators;
mod process;
mod proxies;
mod releases;
mod reload;
mod replay;
mod reports;
mod resume;
mod rushes;
mod saves;
mod scripts;
mod society;
mod staff;
mod support;
mod threads;
mod together;
mod trade;
mod transfers;
mod transports;
mod views;
mod world_checks;
mod world_files;
mod world_limits;
mod world_maps;
mod world_mechanics;
mod world_mistakes;
mod world_warnings;
