//! The compression methods of blocks (CRAM codecs specification). Each decoder is given the decompressed size.

mod arithmetic;
mod rans;
mod transform;

use std::io::Read;

pub(super) use arithmetic::arithmetic;
pub(super) use rans::{rans_4x8, rans_nx16};

pub(super) fn gzip(data: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut out = vec![0; size];
    (libdeflater::Decompressor::new().gzip_decompress(data, &mut out) == Ok(size)).then_some(out)
}

pub(super) fn bzip2(data: &[u8], size: usize) -> Option<Vec<u8>> {
    read_exactly(bzip2::read::BzDecoder::new(data), size)
}

pub(super) fn xz(data: &[u8], size: usize) -> Option<Vec<u8>> {
    read_exactly(lzma_rust2::XzReader::new(data, false), size)
}

fn read_exactly(mut reader: impl Read, size: usize) -> Option<Vec<u8>> {
    let mut out = vec![0; size];
    reader.read_exact(&mut out).ok().map(|()| out)
}
