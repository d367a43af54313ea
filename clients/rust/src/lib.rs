//! The async Rust client for Zoneline world servers.
//!
//! ```no_run
//! use zoneline_client::{Client, proto};
//!
//! # async fn play() -> Result<(), zoneline_client::Error> {
//! let client = Client::connect("127.0.0.1:7777").await?;
//! client.register("ann", "correct horse").await?;
//! client.enter("Ann", true).await?;
//!
//! let potion = client.mirror(|mirror| mirror.inventory().items[0].item_instance_id);
//! let drink = proto::CInventoryUseReq { item_instance_id: potion, ..Default::default() };
//! client.operate(drink).await?;
//!
//! client.move_to(39.0, 15.0)?;
//! client.wait_until(|mirror| mirror.zone().zone == "forest").await?;
//! # Ok(())
//! # }
//! ```

mod blows;
mod calls;
mod client;
mod endpoint;
mod entities;
mod error;
mod events;
mod link;
mod mirror;
mod options;
mod resume;
mod scene;
mod skim;
mod state;
mod timeline;
mod trust;
mod wire;

pub use client::{Client, new_request_id};
pub use error::Error;
pub use events::{Event, Events};
pub use mirror::Mirror;
pub use options::Options;
pub use scene::{Pose, Scene};
pub use zoneline_proto as proto;
