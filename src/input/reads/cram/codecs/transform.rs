//! What CRAM 3.1's rANS and arithmetic coders share: a byte of flags, striping and bit packing.

use super::super::bytes::Bytes;

pub(super) const ORDER_1: u8 = 1;
const STRIPED: u8 = 8;
const NO_SIZE: u8 = 16;
pub(super) const UNCODED: u8 = 32;
pub(super) const RUN_LENGTHS: u8 = 64;
const PACKED: u8 = 128;

/// An entropy decoder. It takes the data, the flags and the decompressed size.
type Coder = fn(Bytes, u8, usize) -> Option<Vec<u8>>;

/// Decodes `data` with `coder`, and undoes the transforms around it.
pub(super) fn decode(mut data: Bytes, size: usize, coder: Coder, is_stripe: bool) -> Option<Vec<u8>> {
    let flags = data.byte()?;
    if flags & NO_SIZE == 0 && data.uint7()? != size {
        return None;
    }
    if flags & STRIPED != 0 {
        return if is_stripe { None } else { interleave(data, size, coder) };
    }
    let run = |data, size| if size == 0 { Some(Vec::new()) } else { coder(data, flags, size) };
    if flags & PACKED == 0 {
        return run(data, size);
    }
    let symbols = data.byte().and_then(|symbols| data.take(symbols.into()))?;
    let packed_size = data.uint7().filter(|&packed_size| packed_size <= size)?;
    unpack(&run(data, packed_size)?, symbols, size)
}

/// Undoes striping, in which every nth byte is coded as a stream of its own.
fn interleave(mut data: Bytes, size: usize, coder: Coder) -> Option<Vec<u8>> {
    let stripes = usize::from(data.byte().filter(|&stripes| stripes > 0)?);
    let coded_sizes: Vec<usize> = (0..stripes).map(|_| data.uint7()).collect::<Option<_>>()?;
    let mut out = vec![0; size];
    for (first, coded_size) in coded_sizes.into_iter().enumerate() {
        let places = out.iter_mut().skip(first).step_by(stripes);
        let stripe = decode(Bytes(data.take(coded_size)?), places.len(), coder, true)?;
        places.zip(stripe).for_each(|(place, byte)| *place = byte);
    }
    Some(out)
}

/// Undoes bit packing, in which each of up to 16 symbols takes up to 4 bits, lowest bits first.
fn unpack(packed: &[u8], symbols: &[u8], size: usize) -> Option<Vec<u8>> {
    let bits = match symbols.len() {
        1 => return Some(vec![symbols[0]; size]),
        2 => 1,
        3..=4 => 2,
        5..=16 => 4,
        _ => return None,
    };
    let mut alphabet = [0; 16];
    alphabet[..symbols.len()].copy_from_slice(symbols);
    let symbol =
        |index: usize| alphabet[usize::from(packed[index * bits / 8] >> (index * bits % 8)) & ((1 << bits) - 1)];
    (packed.len() * 8 >= size * bits).then(|| (0..size).map(symbol).collect())
}
