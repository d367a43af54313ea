//! `--watch`: reloads when a file of the world has changed, and has then stayed the same a moment.
//!
//! It polls, which also works on network drives and for editors that replace a file by renaming.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;
use zoneline_model::ErrorCode;

use crate::admin::{Action, Admin};
use crate::process::Services;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// Each try of a reload that finds the server busy is a line in the log of actions.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const EXTENSIONS: [&str; 7] = ["luau", "toml", "csv", "xmq", "tmx", "tsx", "tx"];
/// The world may lie in a folder that holds much else.
const MAX_DEPTH: usize = 2;
const MAX_ENTRIES_A_FOLDER: usize = 10_000;

type Stamps = BTreeMap<PathBuf, (SystemTime, u64)>;

/// Takes the first look at once, and returns the task that goes on looking.
pub(super) fn watch(
    folder: PathBuf,
    services: Arc<Services>,
    admin: Arc<Admin>,
) -> impl Future<Output = ()> {
    let mut applied = look(&folder, &services);
    let mut last = applied.clone();
    let (mut pause, mut retry_at) = (POLL_INTERVAL, None);
    async move {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let (folder, services) = (folder.clone(), services.clone());
            let Ok(now) = tokio::task::spawn_blocking(move || look(&folder, &services)).await
            else {
                return;
            };
            if now == last && (now != applied || retry_at.is_some_and(|at| at <= Instant::now())) {
                applied = now.clone();
                // The action's own line of log says how it went.
                let reloaded = admin
                    .clone()
                    .perform(Action::Reload { dry_run: false }, "--watch".into())
                    .await;
                let may_pass = reloaded.is_err_and(|why| {
                    matches!(why.code(), ErrorCode::Busy | ErrorCode::OutcomeUnknown)
                });
                pause = if may_pass { LONGEST_PAUSE.min(pause * 2) } else { POLL_INTERVAL };
                retry_at = may_pass.then(|| Instant::now() + pause);
            }
            last = now;
        }
    }
}

/// The files that the world was read from, and those that a mended world might need.
fn look(folder: &Path, services: &Services) -> Stamps {
    let (content, folder) = (services.content(), Path::new(".").join(folder));
    let settings = services.settings();
    let (tls, jwt) = (&settings.tls, &settings.accounts.jwt);
    let keys = [&tls.certificate, &tls.key, &jwt.public_key_file, &jwt.jwks_file];
    let known = content.sources.keys().chain(keys.into_iter().flatten());
    let mut paths: Vec<_> = known.map(|path| folder.join(path)).collect();
    list(&folder, MAX_DEPTH, &mut paths);
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((path, (metadata.modified().ok()?, metadata.len())))
    };
    paths.into_iter().filter_map(stamp).collect()
}

fn list(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES_A_FOLDER) {
        let path = entry.path();
        let is_of_a_world = |extension: &std::ffi::OsStr| {
            EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        };
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if path.extension().is_some_and(is_of_a_world) {
            paths.push(path);
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            list(&path, depth - 1, paths);
        }
    }
}
