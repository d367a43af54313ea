//! Frames for players who may be in any zone, on any node.

use zoneline_model::{CharacterId, Refusal};

use super::services::Services;

/// Gives a frame to these characters, or with `None` to everyone, on every node.
pub(crate) async fn tell(
    services: &Services,
    to: Option<Vec<CharacterId>>,
    frame: Vec<u8>,
) -> Result<(), Refusal> {
    let is_all_here =
        to.as_ref().is_some_and(|to| to.iter().all(|&id| services.roster.is_present(id)));
    if let Some(peers) = services.peers().filter(|_| !is_all_here) {
        peers.tell(to.clone(), frame.clone()).await?;
    }
    tell_here(services, to, &frame);
    Ok(())
}

pub(crate) fn tell_here(services: &Services, to: Option<Vec<CharacterId>>, frame: &[u8]) {
    match to {
        Some(to) => to.into_iter().for_each(|id| services.roster.send(id, frame)),
        None => drop(services.shouts.send(frame.into())),
    }
}
