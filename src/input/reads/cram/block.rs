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

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// Blocks that htscodecs compressed, as their method, size, checksum and data.
    fn fixtures() -> impl Iterator<Item = (u8, usize, u32, Vec<u8>)> {
        include_str!("../../../../tests/data/reads/cram_codecs.txt").lines().map(|line| {
            let [method, size, checksum, hex] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let data = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
            (method.parse().unwrap(), size.parse().unwrap(), checksum.parse().unwrap(), data.collect())
        })
    }

    #[test]
    fn every_codec_gives_back_what_htscodecs_compressed() {
        assert_eq!(fixtures().count(), 30);
        for (method, size, checksum, data) in fixtures() {
            let plain = Block { method, id: None, size, data: &data }.decompress();
            assert_eq!(plain.map(|plain| libdeflater::crc32(&plain)), Some(checksum), "{method}, flags {}", data[0]);
        }
    }

    #[test]
    fn damaged_data_gives_the_stated_size_or_nothing() {
        let mut rng = crate::random::stream(1, 0);
        for (method, size, _, data) in fixtures() {
            for _ in 0..300 {
                let mut data = data.clone();
                let reach = rng.random_range(1..=data.len());
                data[rng.random_range(0..reach)] = rng.random();
                let plain = Block { method, id: None, size, data: &data }.decompress();
                assert!(plain.is_none_or(|plain| plain.len() == size));
            }
        }
    }
}
