//! The few things that this crate takes from `std`. None of them reaches outside the process.

extern crate std;

pub(crate) use std::io::{Error as IoError, Read};
pub(crate) use std::path::{Path, PathBuf};
pub(crate) use std::sync::{Mutex, OnceLock, PoisonError};
