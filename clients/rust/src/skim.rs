//! For load tests: reads only what concerns the player itself, and steps over the rest of a crowd.

use zoneline_proto::frame::Frame;
use zoneline_proto::prost::encoding::{DecodeContext, WireType, decode_key, decode_varint};
use zoneline_proto::prost::{DecodeError, Message};
use zoneline_proto::{Blows, Framed, SNotice, SWorldUpdate, ServerMessage};

const APPEARED: u32 = 3;
const REMOVED: u32 = 4;
const TURNED_IDS: u32 = 6;
const TURNED_HEADINGS: u32 = 7;
const BLOWS: u32 = 11;
const BLOW_TARGET_STEPS: u32 = 1;
const BLOW_AMOUNTS: u32 = 3;

/// How many bytes at the start are notices in which the player cannot have a part.
pub(crate) fn notices_of_others(bytes: &[u8], own: u32) -> usize {
    // An id's first byte on the wire. Most notices of others are told by that alone.
    let first_byte = if own < 0x80 { own as u8 } else { own as u8 | 0x80 };
    let mut skipped = 0;
    while let Ok(Some(frame)) = Frame::parse(&bytes[skipped..], usize::MAX)
        && frame.opcode == SNotice::OPCODE
        && !frame.body.iter().fold(false, |found, &byte| found | (byte == first_byte))
    {
        skipped += frame.wire_bytes();
    }
    skipped
}

/// As `ServerMessage::decode`, with only the player's own part of an update.
pub(crate) fn decode(frame: Frame<'_>, own: u32) -> Result<Option<ServerMessage>, DecodeError> {
    match frame.opcode {
        SWorldUpdate::OPCODE => Ok(Some(ServerMessage::WorldUpdate(own_news(frame.body, own)?))),
        opcode => ServerMessage::decode(opcode, frame.body),
    }
}

fn own_news(mut body: &[u8], own: u32) -> Result<SWorldUpdate, DecodeError> {
    let (mut update, mut turn, mut headings) = (SWorldUpdate::default(), None, &[][..]);
    while !body.is_empty() {
        let (field, wire_type) = decode_key(&mut body)?;
        let mut whole = body;
        let value =
            (wire_type == WireType::LengthDelimited).then(|| delimited(&mut body)).flatten();
        match (field, value) {
            (_, None) => {
                update.merge_field(field, wire_type, &mut whole, DecodeContext::default())?;
                body = whole;
            }
            (APPEARED | REMOVED, _) => {}
            (TURNED_IDS, Some(ids)) => turn = varints(ids).position(|id| id == own),
            (TURNED_HEADINGS, Some(all)) => headings = all,
            (BLOWS, Some(blows)) => update.blows.extend(own_blows(blows, own)),
            // Every other entry starts with its entity's id.
            (_, Some(entry)) if varints(entry).nth(1) == Some(own) => {
                update.merge_field(field, wire_type, &mut whole, DecodeContext::default())?
            }
            _ => {}
        }
    }
    if let Some(&heading) = turn.and_then(|index| headings.as_chunks().0.get(index)) {
        (update.turned_ids, update.turned_headings) =
            (vec![own], vec![f32::from_le_bytes(heading)]);
    }
    Ok(update)
}

/// Those that the player took, as one blow from itself.
fn own_blows(mut blows: &[u8], own: u32) -> Option<Blows> {
    let (mut before, mut taken) = (0, 0);
    loop {
        match (decode_key(&mut blows).ok()?.0, delimited(&mut blows)?) {
            (BLOW_TARGET_STEPS, steps) => {
                let mut target = 0u32;
                for step in varints(steps) {
                    target = target.saturating_add(step);
                    match target.cmp(&own) {
                        std::cmp::Ordering::Less => before += 1,
                        std::cmp::Ordering::Equal => taken += 1,
                        std::cmp::Ordering::Greater => break,
                    }
                }
                (taken > 0).then_some(())?;
            }
            (BLOW_AMOUNTS, amounts) => {
                let damage = varints(amounts).skip(before).take(taken).fold(0, u32::saturating_add);
                let (target_steps, sources, amounts) = (vec![own], vec![own], vec![damage]);
                return Some(Blows { target_steps, sources, amounts, ..Blows::default() });
            }
            _ => {}
        }
    }
}

fn delimited<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = decode_varint(bytes).ok()?;
    bytes.split_off(..usize::try_from(length).ok()?)
}

/// prost's reader takes several times as long, for numbers as short as ids.
fn varints(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let numbers = bytes.split_inclusive(|&byte| byte < 0x80);
    numbers.map(|it| it.iter().rfold(0, |high, &byte| high << 7 | u32::from(byte & 0x7f)))
}

#[cfg(test)]
mod tests {
    use zoneline_proto::{Entity, Health, Motion};

    use super::*;

    #[test]
    fn it_keeps_the_players_own_news_and_no_other() {
        let health = |entity_id| Health { entity_id, health: 9, max_health: 10 };
        let motion = |entity_id| Motion { entity_id, x: 1.0, ..Motion::default() };
        let blows = |target_steps: &[u32], amounts: &[u32]| Blows {
            target_steps: target_steps.into(),
            sources: vec![300; amounts.len()],
            amounts: amounts.into(),
            ..Blows::default()
        };
        let whole = SWorldUpdate {
            tick: 7,
            input_ack: 3,
            appeared: vec![Entity { entity_id: 5, ..Entity::default() }],
            removed: vec![6],
            motions: vec![motion(44), motion(300)],
            turned_ids: vec![44, 300, 301],
            turned_headings: vec![1.0, 2.0, 3.0],
            healths: vec![health(300), health(172)],
            blows: vec![blows(&[299, 2], &[1, 2]), blows(&[200, 100, 0, 1], &[1000, 20, 300, 4])],
            ..SWorldUpdate::default()
        };
        let own = SWorldUpdate {
            tick: 7,
            input_ack: 3,
            motions: vec![motion(300)],
            turned_ids: vec![300],
            turned_headings: vec![2.0],
            healths: vec![health(300)],
            blows: vec![blows(&[300], &[320])],
            ..SWorldUpdate::default()
        };
        assert_eq!(own_news(&whole.encode_to_vec(), 300), Ok(own));
    }
}
