//! A block: one stream of a slice, compressed on its own.

use std::borrow::Cow;

use super::bytes::Bytes;
use super::{MAX_BYTES, codecs};

/// The content type of the block of bit-packed data.
const CORE: u8 = 5;

pub(super) struct Block<'a> {
    method: u8,
    /// Its content id, or `None` for the core block.
    pub id: Option<i32>,
    size: usize,
    data: &'a [u8],
}

impl<'a> Block<'a> {
    /// Reads a block and verifies its checksum, so that damage shows even in blocks that are never decompressed.
    pub fn read(bytes: &mut Bytes<'a>) -> Option<Block<'a>> {
        let whole = bytes.0;
        let (method, content_type, id) = (bytes.byte()?, bytes.byte()?, bytes.itf8()?);
        let (stored_size, size) = (bytes.size()?, bytes.size()?);
        let data = bytes.take(stored_size)?;
        let checksum = libdeflater::crc32(&whole[..whole.len() - bytes.0.len()]);
        (bytes.word()? == checksum).then_some(Block { method, id: (content_type != CORE).then_some(id), size, data })
    }

    pub fn decompress(&self) -> Option<Cow<'a, [u8]>> {
        let data = match self.method {
            _ if self.size > MAX_BYTES => return None,
            _ if self.size == 0 => return Some(Cow::Borrowed(&[])),
            0 => return Some(self.data.into()),
            1 => codecs::gzip(self.data, self.size),
            2 => codecs::bzip2(self.data, self.size),
            3 => codecs::xz(self.data, self.size),
            4 => codecs::rans_4x8(Bytes(self.data), self.size),
            5 => codecs::rans_nx16(Bytes(self.data), self.size),
            6 => codecs::arithmetic(Bytes(self.data), self.size),
            // The other methods are for names and qualities alone.
            _ => None,
        }?;
        (data.len() == self.size).then_some(data.into())
    }
}
