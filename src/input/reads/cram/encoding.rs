//! How a series' values are laid out in a slice's blocks (CRAM specification, section 13).

use super::bytes::{Bits, Bytes};

/// A place that values are read from: an external block's content id, or `None` for the core block.
pub(super) type Source = Option<i32>;

/// An encoding. External blocks are known by their index in the container's list of [`Source`]s.
#[derive(Debug, Default)]
pub(super) enum Encoding {
    /// A series that is absent, or that nothing needs. It reads as 0.
    #[default]
    Skipped,
    Constant(i32),
    External(usize),
    Packed(Packed),
    /// Arrays of bytes, each after its length.
    Counted(Box<[Encoding; 2]>),
    /// Arrays of bytes, each before a stop byte.
    Terminated(u8, usize),
}

/// The encodings that use the core block.
#[derive(Debug)]
pub(super) enum Packed {
    /// Each code's length and symbol, in canonical order.
    Huffman(Vec<(u32, i32)>),
    Beta {
        offset: i32,
        bits: u32,
    },
    Subexponential {
        offset: i32,
        order: u32,
    },
    Gamma {
        offset: i32,
    },
}

/// The index of the core block in every list of [`Source`]s.
pub(super) const CORE: usize = 0;

impl Encoding {
    /// Parses an encoding, and adds its blocks to `sources`.
    pub fn read(bytes: &mut Bytes, sources: &mut Vec<Source>, nested: bool) -> Option<Encoding> {
        let (kind, mut parameters) = (bytes.itf8()?, bytes.sized()?);
        let mut index = |id: i32| {
            sources.iter().position(|&source| source == Some(id)).unwrap_or_else(|| {
                sources.push(Some(id));
                sources.len() - 1
            })
        };
        let width = |bits: i32| u32::try_from(bits).ok().filter(|&bits| bits <= 32);
        Some(match kind {
            0 => Encoding::Skipped,
            1 => Encoding::External(index(parameters.itf8()?)),
            3 => {
                let mut list = || (0..parameters.size()?).map(|_| parameters.itf8()).collect::<Option<Vec<_>>>();
                let (symbols, lengths) = (list()?, list()?);
                let codes = lengths.into_iter().zip(symbols).map(|(length, symbol)| Some((width(length)?, symbol)));
                let mut codes: Vec<(u32, i32)> = codes.collect::<Option<_>>()?;
                codes.sort_unstable();
                if let [(0, symbol)] = codes[..] {
                    Encoding::Constant(symbol)
                } else {
                    Encoding::Packed(Packed::Huffman(codes))
                }
            }
            4 if !nested => {
                let mut part = || Encoding::read(&mut parameters, sources, true);
                Encoding::Counted(Box::new([part()?, part()?]))
            }
            5 => Encoding::Terminated(parameters.byte()?, index(parameters.itf8()?)),
            6 => Encoding::Packed(Packed::Beta { offset: parameters.itf8()?, bits: width(parameters.itf8()?)? }),
            7 => Encoding::Packed(Packed::Subexponential {
                offset: parameters.itf8()?,
                order: width(parameters.itf8()?)?,
            }),
            9 => Encoding::Packed(Packed::Gamma { offset: parameters.itf8()? }),
            _ => return None,
        })
    }

    /// The blocks that this reads from.
    pub fn sources(&self) -> Vec<usize> {
        match self {
            Encoding::Skipped | Encoding::Constant(_) => Vec::new(),
            Encoding::External(block) | Encoding::Terminated(_, block) => vec![*block],
            Encoding::Packed(_) => vec![CORE],
            Encoding::Counted(parts) => parts.iter().flat_map(Encoding::sources).collect(),
        }
    }
}

/// The decompressed blocks of a slice, as they are being read.
pub(super) struct Streams<'a> {
    pub core: Bits<'a>,
    pub external: Vec<Bytes<'a>>,
}

impl Streams<'_> {
    #[inline(always)]
    pub fn integer(&mut self, encoding: &Encoding) -> Option<i32> {
        if let Encoding::External(block) = encoding {
            self.external[*block].itf8()
        } else {
            self.not_external(encoding)
        }
    }

    #[inline(always)]
    pub fn byte(&mut self, encoding: &Encoding) -> Option<u8> {
        match encoding {
            Encoding::External(block) => self.external[*block].byte(),
            _ => self.not_external(encoding).map(|value| value as u8),
        }
    }

    #[inline(always)]
    fn not_external(&mut self, encoding: &Encoding) -> Option<i32> {
        match encoding {
            Encoding::Skipped => Some(0),
            Encoding::Constant(value) => Some(*value),
            Encoding::Packed(packed) => packed.read(&mut self.core),
            _ => None,
        }
    }

    /// Passes over `count` bytes.
    #[inline]
    pub fn skip_bytes(&mut self, encoding: &Encoding, count: i32) -> Option<()> {
        match encoding {
            Encoding::Skipped | Encoding::Constant(_) => Some(()),
            Encoding::External(block) => self.external[*block].take(count.try_into().ok()?).map(drop),
            _ => (0..count).try_for_each(|_| self.byte(encoding).map(drop)),
        }
    }

    /// Passes over an array of bytes, and gives its length.
    #[inline]
    pub fn skip_array(&mut self, encoding: &Encoding) -> Option<i32> {
        match encoding {
            Encoding::Skipped => Some(0),
            Encoding::Counted(parts) => {
                let length = self.integer(&parts[0])?;
                self.skip_bytes(&parts[1], length).map(|()| length)
            }
            Encoding::Terminated(stop, block) => {
                let length = memchr::memchr(*stop, self.external[*block].0)?;
                self.external[*block].take(length + 1).map(|_| length as i32)
            }
            _ => None,
        }
    }
}

impl Packed {
    fn read(&self, core: &mut Bits) -> Option<i32> {
        let (value, offset) = match *self {
            Packed::Huffman(ref codes) => {
                // Canonical codes count upwards, and shift left as they lengthen.
                let (mut seen, mut seen_bits, mut code) = (0, 0, 0_u64);
                for &(bits, symbol) in codes {
                    (seen, code) = (core.extend(seen, bits - seen_bits)?, code << (bits - seen_bits));
                    if u64::from(seen) == code {
                        return Some(symbol);
                    }
                    (seen_bits, code) = (bits, code + 1);
                }
                return None;
            }
            Packed::Beta { offset, bits } => (core.extend(0, bits)?, offset),
            Packed::Subexponential { offset, order } => match core.run_of(1)? {
                0 => (core.extend(0, order)?, offset),
                ones => (core.extend(1, ones + order - 1)?, offset),
            },
            Packed::Gamma { offset } => (core.run_of(0).and_then(|zeros| core.extend(1, zeros))?, offset),
        };
        Some(value.cast_signed().wrapping_sub(offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(encoding: &[u8], bytes: &[u8], count: usize) -> Vec<i32> {
        let encoding = Encoding::read(&mut Bytes(encoding), &mut vec![None], false).unwrap();
        let mut streams = Streams { core: Bits { bytes, at: 0 }, external: Vec::new() };
        (0..count).map(|_| streams.integer(&encoding).unwrap()).collect()
    }

    #[test]
    fn bit_codes_decode() {
        // The codes are 0 for 65, 10 for 66, 110 for 67 and 111 for 68.
        assert_eq!(decode(&[3, 10, 4, 68, 67, 66, 65, 4, 3, 3, 2, 1], &[0b1110_1011, 0], 4), [68, 65, 66, 67]);
        assert_eq!(decode(&[6, 2, 1, 3], &[0b1010_0000], 2), [4, -1]);
        // With order 1: 01 is 1, 101 is 3, and 11001 is 5.
        assert_eq!(decode(&[7, 2, 0, 1], &[0b0110_1110, 0b0100_0000], 3), [1, 3, 5]);
        // 1 is 1, 011 is 3, and 00100 is 4.
        assert_eq!(decode(&[9, 1, 0], &[0b1011_0010, 0], 3), [1, 3, 4]);
    }
}
