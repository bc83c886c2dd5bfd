//! CRAM 3.1's adaptive arithmetic coder, which samtools uses for archiving.

use super::super::bytes::Bytes;
use super::transform::{self, ORDER_1, RUN_LENGTHS, UNCODED};

/// The flag for data that bzip2 compressed instead.
const BZIP2: u8 = 4;
/// What each occurrence adds to a symbol's frequency, and the total above which all frequencies are halved.
const STEP: u32 = 16;
const MAX_TOTAL: u32 = (1 << 16) - 17;
/// A run's length is a sum of parts. A part of this size means that another follows.
const MAX_PART: u8 = 3;

pub(in super::super) fn arithmetic(data: Bytes, size: usize) -> Option<Vec<u8>> {
    transform::decode(data, size, decode, false)
}

fn decode(mut data: Bytes, flags: u8, size: usize) -> Option<Vec<u8>> {
    if flags & UNCODED != 0 {
        return data.take(size).map(<[u8]>::to_vec);
    }
    if flags & BZIP2 != 0 {
        return super::bzip2(data.0, size);
    }
    let largest = data.byte()?.wrapping_sub(1);
    let contexts = if flags & ORDER_1 != 0 { usize::from(largest) + 1 } else { 1 };
    let mut literals = vec![Model::new(largest); contexts];
    // The models of run lengths: one per symbol for a run's first part, one for second parts, and one for the rest.
    let mut runs = vec![Model::new(MAX_PART); if flags & RUN_LENGTHS != 0 { 258 } else { 0 }];
    let [_, code @ ..] = data.array::<5>()?;
    let mut coder = RangeCoder { data, range: u32::MAX, code: u32::from_be_bytes(code) };
    let (mut out, mut symbol) = (Vec::with_capacity(size), 0);
    while out.len() < size {
        symbol = literals[usize::from(symbol).min(contexts - 1)].decode(&mut coder)?;
        out.push(symbol);
        let mut context = usize::from(symbol);
        while !runs.is_empty() && out.len() <= size {
            let part = runs[context].decode(&mut coder)?;
            out.resize(out.len() + usize::from(part), symbol);
            context = (context + 1).clamp(256, 257);
            if part < MAX_PART {
                break;
            }
        }
    }
    Some(out)
}

struct RangeCoder<'a> {
    data: Bytes<'a>,
    range: u32,
    code: u32,
}

/// Symbols with their frequencies. A symbol moves up when it overtakes its neighbour, so the commonest come first.
#[derive(Clone)]
struct Model {
    symbols: Vec<(u8, u32)>,
    total: u32,
}

impl Model {
    fn new(largest: u8) -> Model {
        Model { symbols: (0..=largest).map(|symbol| (symbol, 1)).collect(), total: u32::from(largest) + 1 }
    }

    fn decode(&mut self, coder: &mut RangeCoder) -> Option<u8> {
        coder.range /= self.total;
        let (target, mut reached) = (coder.code.checked_div(coder.range)?, 0);
        let index = self.symbols.iter().position(|(_, frequency)| {
            reached += frequency;
            reached > target
        })?;
        let (symbol, frequency) = self.symbols[index];
        coder.code -= (reached - frequency) * coder.range;
        coder.range *= frequency;
        while coder.range < 1 << 24 {
            (coder.code, coder.range) = (coder.code << 8 | u32::from(coder.data.byte()?), coder.range << 8);
        }
        self.symbols[index].1 += STEP;
        self.total += STEP;
        if self.total > MAX_TOTAL {
            self.symbols.iter_mut().for_each(|(_, frequency)| *frequency = frequency.div_ceil(2));
            self.total = self.symbols.iter().map(|(_, frequency)| frequency).sum();
        }
        if index > 0 && self.symbols[index].1 > self.symbols[index - 1].1 {
            self.symbols.swap(index, index - 1);
        }
        Some(symbol)
    }
}
