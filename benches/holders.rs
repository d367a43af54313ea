//! How long the market and a mailbox take with a million listings and a million letters, and with a tenth.
//!
//! `cargo bench --features internals --bench holders -- [URL of an empty database]`

#![allow(missing_docs)]

use std::time::{Duration, Instant};

use zoneline::internals::Bazaar;
use zoneline::proto::CMarketSearchReq;

const ROWS: [u64; 2] = [100_000, 1_000_000];
const SAMPLES: usize = 1000;
/// Twice as many as the server has threads for them, so that those never rest.
const SEARCHERS: usize = 4;

fn some_search() -> CMarketSearchReq {
    let any = CMarketSearchReq::default();
    match rand::random_range(0..5) {
        0 => any,
        1 => CMarketSearchReq { template_id: 2001, ..any },
        2 => CMarketSearchReq { name: "potion".into(), ..any },
        3 => CMarketSearchReq { kind: "armour".into(), ..any },
        _ => CMarketSearchReq { max_level: 1, ..any },
    }
}

/// Prints the median and the 99th percentile.
async fn measure<T>(
    what: &str,
    mut prepare: impl AsyncFnMut() -> T,
    mut step: impl AsyncFnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut times = Vec::new();
    for _ in 0..SAMPLES {
        let (input, started) = (prepare().await, Instant::now());
        step(input).await?;
        times.push(started.elapsed());
    }
    times.sort();
    let ms = |percent: usize| Duration::as_secs_f64(&times[SAMPLES * percent / 100]) * 1e3;
    println!("  {what:<32} p50 {:6.2} ms, p99 {:6.2} ms", ms(50), ms(99));
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::TempDir::new()?;
    let url = std::env::args().find(|argument| argument.contains("://"));
    let url =
        url.unwrap_or_else(|| format!("sqlite://{}", folder.path().join("holders.db").display()));
    let mut bazaar = Bazaar::open(&url).await?;
    for rows in ROWS {
        bazaar.fill(rows).await?;
        println!("{rows} listings, and as many letters");
        let search = async |request| {
            anyhow::ensure!(bazaar.search(request).await?.len() == 50, "a page is short");
            Ok(())
        };
        measure("search", async || some_search(), search).await?;
        let pick = async || bazaar.search(some_search()).await;
        measure("purchase", pick, async |found| {
            bazaar.buy(&found?[rand::random_range(0..50)]).await
        })
        .await?;
        measure("mailbox", async || (), async |()| bazaar.open_a_mailbox().await).await?;
        measure("item operation", async || (), async |()| bazaar.spend_a_coin().await).await?;
        let searcher =
            |bazaar: Bazaar| async move { while bazaar.search(some_search()).await.is_ok() {} };
        let searching: tokio::task::JoinSet<_> =
            (0..SEARCHERS).map(|_| searcher(bazaar.clone())).collect();
        measure(
            "the same, amid constant searches",
            async || (),
            async |()| bazaar.spend_a_coin().await,
        )
        .await?;
        drop(searching);
    }
    Ok(())
}
