//! Parses a table of any length on several threads.

use super::{Row, Table};
use crate::input::lines::Lines;
use crate::input::{Fault, pipeline};

const CHUNK_BYTES: usize = 256 << 10;

/// Whole lines of a table, and what was parsed from them.
#[derive(Default)]
struct Chunk<T> {
    text: Vec<u8>,
    lines_before: u64,
    parsed: Vec<T>,
}

impl Table<'_> {
    /// Gives `consume` what `parse` makes of each remaining row, in order. No cell may span lines.
    /// No rows are kept, so there is no limit on their number.
    pub(in crate::input) fn map_rows<T: Default + Send>(
        &mut self,
        parse: impl Fn(&Row) -> Result<T, Fault> + Sync,
        mut consume: impl FnMut(&T) + Send,
    ) -> Result<(), Fault> {
        for row in self.ahead.drain(..) {
            consume(&parse(&row)?);
        }
        let (feed, names) = (self.reader.get_mut(), &self.names);
        let (lines, separator) = (&mut feed.lines, feed.separator);
        let fill = |chunk: &mut Chunk<T>| {
            chunk.text.clear();
            chunk.lines_before = lines.number();
            while chunk.text.len() < CHUNK_BYTES
                && let Some(line) = lines.next()?
            {
                chunk.text.extend_from_slice(line);
                chunk.text.push(b'\n');
            }
            Ok(!chunk.text.is_empty())
        };
        let decode = |chunk: &mut Chunk<T>| {
            let mut table = Table::over(Lines::after(chunk.lines_before, Box::new(&chunk.text[..])), separator);
            table.names.clone_from(names);
            chunk.parsed.clear();
            while let Some(row) = table.next_row()? {
                chunk.parsed.push(parse(row)?);
            }
            Ok(())
        };
        pipeline::run(fill, decode, |chunk| {
            chunk.parsed.iter().for_each(&mut consume);
            Ok(())
        })
    }
}
