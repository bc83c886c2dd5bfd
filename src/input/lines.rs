//! Text line by line, in bounded memory.

use std::io::{ErrorKind, Read};

use super::Fault;
use super::stream::{Stream, refuse_foreign};

/// The longest line, which leaves room for a nanopore read in SAM.
const MAX_LINE_BYTES: usize = 8 << 20;
/// How far a reader can look ahead.
const HEAD_BYTES: usize = 32 << 10;

/// Lines that end in LF, CRLF or CR, after any byte-order mark.
pub(super) struct Lines<'a> {
    stream: Stream<'a>,
    buffer: Vec<u8>,
    /// The bytes of `buffer` that are read and not yet handed out.
    start: usize,
    end: usize,
    exhausted: bool,
    ended_mid_line: bool,
    number: u64,
}

impl<'a> Lines<'a> {
    /// Refuses a stream that is empty or is not text.
    pub fn new(stream: Stream<'a>) -> Result<Self, Fault> {
        let mut lines = Lines::after(0, stream);
        lines.fill()?;
        if lines.buffer.starts_with("\u{FEFF}".as_bytes()) {
            lines.start = "\u{FEFF}".len();
        }
        refuse_foreign(&lines.buffer[lines.start..lines.end])?;
        Ok(lines)
    }

    /// The lines of a stream that continues a text after its line `number`, so that faults give the right line.
    pub fn after(number: u64, stream: Stream<'a>) -> Self {
        Lines { stream, buffer: vec![0; HEAD_BYTES], start: 0, end: 0, exhausted: false, ended_mid_line: false, number }
    }

    /// The number of the line last handed out, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the line last handed out ended the stream with no line ending.
    pub fn ended_mid_line(&self) -> bool {
        self.ended_mid_line
    }

    /// The next lines, without consuming them. The last may be incomplete.
    pub fn peek(&mut self) -> Result<impl Iterator<Item = &[u8]> + Clone, Fault> {
        if self.end - self.start < HEAD_BYTES / 2 {
            self.fill()?;
        }
        let mut rest = &self.buffer[self.start..self.end];
        Ok(std::iter::from_fn(move || {
            let (length, taken) = first_line(rest).unwrap_or((rest.len(), rest.len()));
            let line = &rest[..length];
            rest = &rest[taken..];
            (taken > 0).then_some(line)
        }))
    }

    /// The next line, without its ending.
    #[inline]
    pub fn next(&mut self) -> Result<Option<&[u8]>, Fault> {
        let (length, taken) = loop {
            let unread = &self.buffer[self.start..self.end];
            match first_line(unread) {
                // A CR that ends the buffer may have its LF still to come.
                Some((length, taken)) if taken < unread.len() || self.exhausted => break (length, taken),
                _ if !self.exhausted => self.fill()?,
                _ if unread.is_empty() => return Ok(None),
                _ => {
                    self.ended_mid_line = true;
                    break (unread.len(), unread.len());
                }
            }
        };
        let start = self.start;
        self.start += taken;
        self.number += 1;
        Ok(Some(&self.buffer[start..start + length]))
    }

    #[cold]
    fn fill(&mut self) -> Result<(), Fault> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end >= MAX_LINE_BYTES {
            return Err(Fault::Limit {
                limit: MAX_LINE_BYTES,
                what: "bytes in a line; check that this is the right file",
            });
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(2 * self.end, 0);
        }
        while self.end < self.buffer.len() && !self.exhausted {
            match self.stream.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.exhausted = true,
                Ok(read) => self.end += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

/// The length of the first line of `text`, without and with its ending.
#[inline]
fn first_line(text: &[u8]) -> Option<(usize, usize)> {
    // A wig's lines are a few digits, and end before a vector search would start.
    let near = text.iter().take(8).position(|&byte| byte == b'\n' || byte == b'\r');
    let length = near.or_else(|| memchr::memchr2(b'\n', b'\r', text))?;
    Some((length, length + 1 + usize::from(text[length..].starts_with(b"\r\n"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_gives_the_same_lines_across_refills() {
        let expected: Vec<String> = (0..20_000).map(|number| "x".repeat(number % 13)).collect();
        for ending in ["\n", "\r\n", "\r"] {
            let text = format!("\u{FEFF}{}", expected.join(ending));
            let mut lines = Lines::new(Box::new(text.as_bytes())).unwrap();
            for line in &expected {
                assert_eq!(lines.next().unwrap(), Some(line.as_bytes()));
            }
            assert_eq!((lines.number(), lines.next().unwrap()), (20_000, None));
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = Lines::new(Box::new(std::io::repeat(b'7'))).unwrap();
        assert!(matches!(lines.next(), Err(Fault::Limit { .. })));
    }
}
