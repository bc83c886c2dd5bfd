//! CRAM's integers. Every read gives `None` past the end of the data.

/// A cursor over bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    pub fn word(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// ITF-8: the first byte's leading ones say how many follow.
    #[inline(always)]
    pub fn itf8(&mut self) -> Option<i32> {
        let first = self.byte()?;
        if first < 0x80 {
            return Some(first.into());
        }
        let value = match first.leading_ones() {
            1 => u32::from(first & 0x3F) << 8 | u32::from(self.byte()?),
            2 => u32::from(first & 0x1F) << 16 | u32::from(u16::from_be_bytes(self.array()?)),
            3 => self.array().map(|[high, middle, low]| u32::from_be_bytes([first & 0x0F, high, middle, low]))?,
            _ => {
                let rest = u32::from_be_bytes(self.array()?);
                u32::from(first) << 28 | rest >> 8 << 4 | rest & 0x0F
            }
        };
        Some(value.cast_signed())
    }

    /// An ITF-8 that cannot be negative.
    pub fn size(&mut self) -> Option<usize> {
        self.itf8()?.try_into().ok()
    }

    /// A [`Bytes::size`], and then that many bytes.
    pub fn sized(&mut self) -> Option<Bytes<'a>> {
        self.size().and_then(|size| self.take(size)).map(Bytes)
    }

    /// Skips an LTF-8, which is ITF-8 for 64 bits.
    pub fn skip_ltf8(&mut self) -> Option<()> {
        let following = self.byte()?.leading_ones();
        self.take(following as usize).map(drop)
    }

    /// Seven bits to a byte, most significant first.
    pub fn uint7(&mut self) -> Option<usize> {
        let mut value = 0;
        for _ in 0..5 {
            let byte = self.byte()?;
            value = value << 7 | usize::from(byte & 0x7F);
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }
}

/// A cursor over the bits of a slice's core block, most significant first.
#[derive(Default)]
pub(super) struct Bits<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Bits<'_> {
    pub fn bit(&mut self) -> Option<u32> {
        let bit = self.bytes.get(self.at / 8)? >> (7 - self.at % 8) & 1;
        self.at += 1;
        Some(bit.into())
    }

    /// Shifts the next `count` bits into `value`.
    pub fn extend(&mut self, value: u32, count: u32) -> Option<u32> {
        (0..count).try_fold(value, |value, _| Some(value << 1 | self.bit()?))
    }

    /// Counts the bits equal to `bit`, and consumes the first that is not.
    pub fn run_of(&mut self, bit: u32) -> Option<u32> {
        let mut run = 0;
        while self.bit()? == bit {
            run += 1;
        }
        Some(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn itf8_reads_each_width() {
        let mut bytes =
            Bytes(&[0x7F, 0x87, 0x55, 0xC7, 0x55, 0x99, 0xE0, 0x45, 0x4F, 0x46, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F]);
        let values: Vec<i32> = std::iter::from_fn(|| bytes.itf8()).collect();
        assert_eq!(values, [127, 1877, 480_665, 4_542_278, -1]);
    }
}
