//! Decodes what a peer sent without believing its counts.
//!
//! The protocol crate reserves room for as many items as an array claims, so one wrong byte could abort the process.
//! An item takes a byte at least, so no true count is above the number of bytes that are left.

use std::ops::Range;

use bytes::{Buf, Bytes, TryGetError};
use kafka_protocol::protocol::Decodable;
use kafka_protocol::protocol::buf::ByteBuf;

/// Takes one message off the front. `None` if the bytes are no such message.
pub fn decode<M: Decodable>(bytes: &mut Bytes, version: i16) -> Option<M> {
    let mut trial = Wary::new(bytes.clone(), true);
    let mut message = M::decode(&mut trial, version).ok()?;
    // Had a number that was cut down been a count, the trial would have run out of bytes.
    if trial.has_cut {
        message = M::decode(&mut Wary::new(bytes.clone(), false), version).ok()?;
    }
    *bytes = trial.rest;
    Some(message)
}

struct Wary {
    rest: Bytes,
    /// Whether a 32-bit number is cut down to just above the bytes that are left.
    cuts: bool,
    has_cut: bool,
    /// The bits so far of a variable-length number, and how many there are.
    varint: (u64, u32),
}

impl Wary {
    fn new(rest: Bytes, cuts: bool) -> Self {
        Self { rest, cuts, has_cut: false, varint: (0, 0) }
    }
}

impl Buf for Wary {
    fn remaining(&self) -> usize {
        self.rest.remaining()
    }

    fn chunk(&self) -> &[u8] {
        self.rest.chunk()
    }

    fn advance(&mut self, count: usize) {
        self.rest.advance(count);
    }

    fn try_get_i32(&mut self) -> Result<i32, TryGetError> {
        let number = self.rest.try_get_i32()?;
        let too_many = i32::try_from(self.remaining() + 1).unwrap_or(i32::MAX);
        let cut = self.cuts && number > too_many;
        self.has_cut |= cut;
        Ok(if cut { too_many } else { number })
    }

    /// Only flags and variable-length numbers are read this way, and such a number of several bytes is a count plus one.
    fn try_get_u8(&mut self) -> Result<u8, TryGetError> {
        let byte = self.rest.try_get_u8()?;
        let (low, width) = self.varint;
        let number = low | u64::from(byte & 0x7f) << width;
        if width > 28 || (width > 0 && number > self.remaining() as u64 + 1) {
            return Err(TryGetError { requested: number as usize, available: self.remaining() });
        }
        self.varint = if byte < 0x80 { (0, 0) } else { (number, width + 7) };
        Ok(byte)
    }
}

impl ByteBuf for Wary {
    fn peek_bytes(&mut self, range: Range<usize>) -> Bytes {
        self.rest.peek_bytes(range)
    }

    fn get_bytes(&mut self, size: usize) -> Bytes {
        self.rest.get_bytes(size)
    }
}

#[cfg(test)]
mod tests {
    use kafka_protocol::messages::{ApiVersionsResponse, MetadataResponse};

    use super::*;

    #[test]
    fn a_count_beyond_the_end_is_refused() {
        let fixed = [0, 0, 0x7f, 0xff, 0xff, 0xff];
        assert_eq!(decode::<ApiVersionsResponse>(&mut fixed.to_vec().into(), 0), None);
        let variable = [0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f];
        assert_eq!(decode::<MetadataResponse>(&mut variable.to_vec().into(), 12), None);
    }

    #[test]
    fn a_large_number_that_is_no_count_keeps_its_value() {
        // The broker 1 at h:9092, and then a byte of the next message.
        let mut bytes = Bytes::from_static(&[0, 0, 0, 1, 0, 0, 0, 1, 0, 1, b'h', 0, 0, 0x23, 0x84, 0, 0, 0, 0, 7]);
        assert_eq!(decode::<MetadataResponse>(&mut bytes, 0).unwrap().brokers[0].port, 9092);
        assert_eq!(bytes, [7][..]);
    }
}
