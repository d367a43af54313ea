//! Frames: a 10-byte header, then one message.

use crate::Framed;

/// The size of a frame's header.
pub const HEADER_BYTES: usize = 10;

/// A whole frame, borrowed from a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Says which message the body is.
    pub opcode: u16,
    /// Pairs a reply with its request; 0 on pushes and inputs.
    pub request_id: u32,
    /// The encoded message.
    pub body: &'a [u8],
}

/// A length that no frame may have. Nothing after it in the stream can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a frame is {HEADER_BYTES} to {max_bytes} bytes long, not {length}")]
pub struct BadLength {
    length: usize,
    max_bytes: usize,
}

impl<'a> Frame<'a> {
    /// The frame at the start of `bytes`, or `None` until all of it is there.
    pub fn parse(bytes: &'a [u8], max_bytes: usize) -> Result<Option<Self>, BadLength> {
        let Some(length) = bytes.first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        if !(HEADER_BYTES..=max_bytes).contains(&length) {
            return Err(BadLength { length, max_bytes });
        }
        Ok(bytes.get(..length).map(|frame| Self {
            opcode: u16::from_le_bytes([frame[4], frame[5]]),
            request_id: u32::from_le_bytes([frame[6], frame[7], frame[8], frame[9]]),
            body: &frame[HEADER_BYTES..],
        }))
    }

    /// How many bytes the frame takes, header included.
    pub fn wire_bytes(&self) -> usize {
        HEADER_BYTES + self.body.len()
    }
}

/// Appends `message` to `out` as one frame.
pub fn encode<M: Framed>(out: &mut Vec<u8>, request_id: u32, message: &M) {
    encode_with(out, M::OPCODE, request_id, |out| {
        message.encode(out).expect("a Vec grows to fit");
    });
}

/// `message` as one frame.
pub fn to_bytes<M: Framed>(request_id: u32, message: &M) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(HEADER_BYTES + message.encoded_len());
    encode(&mut bytes, request_id, message);
    bytes
}

/// Appends one frame to `out`, with the body that `write_body` appends.
pub fn encode_with(
    out: &mut Vec<u8>,
    opcode: u16,
    request_id: u32,
    write_body: impl FnOnce(&mut Vec<u8>),
) {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    out.extend_from_slice(&opcode.to_le_bytes());
    out.extend_from_slice(&request_id.to_le_bytes());
    write_body(out);
    let length = (out.len() - start) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SPingRes;

    #[test]
    fn the_header_is_little_endian_and_counts_itself() {
        let mut bytes = Vec::new();
        encode(&mut bytes, 0x0102_0304, &SPingRes { tick: 7 });
        assert_eq!(bytes, [12, 0, 0, 0, 4, 0, 4, 3, 2, 1, 8, 7]);

        let frame = Frame { opcode: 4, request_id: 0x0102_0304, body: &[8, 7] };
        assert_eq!(Frame::parse(&bytes, 12), Ok(Some(frame)));
        for cut in 0..bytes.len() {
            assert_eq!(Frame::parse(&bytes[..cut], 12), Ok(None));
        }
    }

    #[test]
    fn a_bad_length_is_refused_before_its_body_arrives() {
        assert!(Frame::parse(&[9, 0, 0, 0], 100).is_err());
        assert!(Frame::parse(&[101, 0, 0, 0], 100).is_err());
    }
}
