//! The rANS coders: 4x8 of CRAM 3.0, and Nx16 of CRAM 3.1.

use super::super::MAX_BYTES;
use super::super::bytes::Bytes;
use super::transform::{self, ORDER_1, RUN_LENGTHS, UNCODED};

/// Nx16's flag for 32 interleaved states in place of 4.
const WIDE: u8 = 4;
/// Frequencies sum to 2 to this power, or to a lower one that Nx16 states.
const MAX_BITS: u32 = 12;

type Frequencies = [u32; 256];

pub(in super::super) fn rans_4x8(mut data: Bytes, size: usize) -> Option<Vec<u8>> {
    let (order, _coded_size, _size) = (data.byte()?, data.word()?, data.word()?);
    let read_table = |data: &mut Bytes| {
        let mut frequencies = [0; 256];
        for_each_symbol(data, |data, symbol| {
            // Old writers give 0 for a symbol that takes the whole range.
            data.size()
                .map(|frequency| frequencies[symbol] = if frequency == 0 { 1 << MAX_BITS } else { frequency as u32 })
        })?;
        Table::new(&frequencies, MAX_BITS)
    };
    if order == 0 {
        let table = read_table(&mut data)?;
        return States::<4, 8>::new(data, MAX_BITS)?.order_0(&table, size);
    }
    let mut tables = [const { None }; 256];
    for_each_symbol(&mut data, |data, context| read_table(data).map(|table| tables[context] = Some(table)))?;
    States::<4, 8>::new(data, MAX_BITS)?.order_1(&tables, size)
}

pub(in super::super) fn rans_nx16(data: Bytes, size: usize) -> Option<Vec<u8>> {
    let coder = |data: Bytes, flags, size| {
        if flags & WIDE == 0 { nx16::<4>(data, flags, size) } else { nx16::<32>(data, flags, size) }
    };
    transform::decode(data, size, coder, false)
}

fn nx16<const N: usize>(mut data: Bytes, flags: u8, size: usize) -> Option<Vec<u8>> {
    let literals = |mut data: Bytes, size| match flags {
        _ if flags & UNCODED != 0 => data.take(size).map(<[u8]>::to_vec),
        _ if flags & ORDER_1 != 0 => nx16_order_1::<N>(data, size),
        _ => nx16_order_0::<N>(data, size),
    };
    if flags & RUN_LENGTHS == 0 {
        return literals(data, size);
    }
    // The lowest bit of `runs_size` says that the run lengths are stored uncompressed.
    let (runs_size, literal_count) = (data.uint7()?, data.uint7().filter(|&count| count <= size)?);
    let runs =
        if runs_size & 1 == 1 { data.take(runs_size / 2)?.to_vec() } else { nested::<N>(&mut data, runs_size / 2)? };
    let mut runs = Bytes(&runs);
    let mut repeats = [false; 256];
    let symbols = usize::from(runs.byte()?.wrapping_sub(1)) + 1;
    runs.take(symbols)?.iter().for_each(|&symbol| repeats[usize::from(symbol)] = true);
    let mut out = Vec::with_capacity(size);
    for symbol in literals(data, literal_count)? {
        let end = out.len() + 1 + if repeats[usize::from(symbol)] { runs.uint7()? } else { 0 };
        out.resize((end <= size).then_some(end)?, symbol);
    }
    Some(out)
}

/// Decodes a stream's frequency tables or run lengths, which are themselves compressed at order 0.
fn nested<const N: usize>(data: &mut Bytes, size: usize) -> Option<Vec<u8>> {
    let coded_size = data.uint7().filter(|_| size <= MAX_BYTES)?;
    nx16_order_0::<N>(Bytes(data.take(coded_size)?), size)
}

fn nx16_order_0<const N: usize>(mut data: Bytes, size: usize) -> Option<Vec<u8>> {
    let mut frequencies = [0; 256];
    for symbol in alphabet(&mut data)? {
        frequencies[symbol] = data.uint7()?.try_into().ok()?;
    }
    States::<N, 16>::new(data, MAX_BITS)?.order_0(&*Table::scaled(frequencies, MAX_BITS)?, size)
}

fn nx16_order_1<const N: usize>(mut data: Bytes, size: usize) -> Option<Vec<u8>> {
    let layout = data.byte()?;
    let bits = Some(u32::from(layout >> 4)).filter(|&bits| bits <= MAX_BITS)?;
    let read_tables = |data: &mut Bytes| {
        let (symbols, mut tables) = (alphabet(data)?, [const { None }; 256]);
        for &context in &symbols {
            let (mut frequencies, mut rest) = ([0; 256], symbols.iter());
            while let Some(&symbol) = rest.next() {
                frequencies[symbol] = data.uint7()?.try_into().ok()?;
                if frequencies[symbol] == 0 {
                    rest.by_ref().take(data.byte()?.into()).for_each(drop);
                }
            }
            tables[context] = Some(Table::scaled(frequencies, bits)?);
        }
        Some(tables)
    };
    let tables = if layout & 1 == 0 {
        read_tables(&mut data)?
    } else {
        let size = data.uint7()?;
        read_tables(&mut Bytes(&nested::<4>(&mut data, size)?))?
    };
    States::<N, 16>::new(data, bits)?.order_1(&tables, size)
}

fn alphabet(data: &mut Bytes) -> Option<Vec<usize>> {
    let mut symbols = Vec::new();
    for_each_symbol(data, |_, symbol| (symbols.len() < 256).then(|| symbols.push(symbol)))?;
    Some(symbols)
}

/// Walks a rising list of symbols that ends with 0. Two consecutive symbols are followed by how many more there are.
fn for_each_symbol(data: &mut Bytes, mut visit: impl FnMut(&mut Bytes, usize) -> Option<()>) -> Option<()> {
    let (mut symbol, mut run) = (data.byte()?, 0);
    loop {
        visit(data, symbol.into())?;
        let successor = symbol.wrapping_add(1);
        if run > 0 {
            (symbol, run) = (successor, run - 1);
        } else {
            symbol = data.byte()?;
            if symbol == successor && symbol != 0 {
                run = data.byte()?;
            }
        }
        if symbol == 0 {
            return Some(());
        }
    }
}

/// Maps the low bits of a state to a symbol.
struct Table {
    symbols: [u8; 1 << MAX_BITS],
    /// Each symbol's first slot, and its number of slots.
    slots: [(u16, u16); 256],
}

impl Table {
    fn new(frequencies: &Frequencies, bits: u32) -> Option<Box<Table>> {
        let mut table = Box::new(Table { symbols: [0; _], slots: [(0, 0); 256] });
        let mut start = 0;
        for (symbol, &frequency) in frequencies.iter().enumerate().filter(|&(_, &frequency)| frequency > 0) {
            let end = start + frequency as usize;
            table.symbols[..1 << bits].get_mut(start..end)?.fill(symbol as u8);
            table.slots[symbol] = (start as u16, frequency as u16);
            start = end;
        }
        Some(table)
    }

    /// Nx16 may store frequencies that sum to a lower power of two.
    fn scaled(frequencies: Frequencies, bits: u32) -> Option<Box<Table>> {
        let total = frequencies.iter().try_fold(0_u32, |total, &frequency| total.checked_add(frequency))?;
        let factor = (1 << bits) / total.max(1);
        Table::new(&frequencies.map(|frequency| frequency * factor), bits).filter(|_| factor > 0)
    }
}

/// `N` interleaved states, which take `REFILL` bits at a time from one stream.
struct States<'a, const N: usize, const REFILL: u32> {
    states: [u32; N],
    data: Bytes<'a>,
    bits: u32,
}

impl<'a, const N: usize, const REFILL: u32> States<'a, N, REFILL> {
    fn new(mut data: Bytes<'a>, bits: u32) -> Option<Self> {
        let mut states = [0; N];
        states.iter_mut().try_for_each(|state| data.word().map(|word| *state = word))?;
        Some(States { states, data, bits })
    }

    #[inline(always)]
    fn symbol(&mut self, lane: usize, table: &Table) -> Option<u8> {
        let slot = self.states[lane] & ((1 << self.bits) - 1);
        let symbol = table.symbols[slot as usize % table.symbols.len()];
        let (start, frequency) = table.slots[usize::from(symbol)];
        let mut state =
            (u32::from(frequency) * (self.states[lane] >> self.bits)).wrapping_add(slot).wrapping_sub(start.into());
        if REFILL == 8 {
            while state < 1 << 23 {
                state = state << 8 | u32::from(self.data.byte()?);
            }
        } else if state < 1 << 15 {
            state = state << 16 | u32::from(u16::from_le_bytes(self.data.array()?));
        }
        self.states[lane] = state;
        Some(symbol)
    }

    /// Order 0: the states take turns, one byte each.
    fn order_0(mut self, table: &Table, size: usize) -> Option<Vec<u8>> {
        let mut out = vec![0; size];
        let (rounds, rest) = out.as_chunks_mut::<N>();
        let mut fill = |round: &mut [u8]| {
            round
                .iter_mut()
                .enumerate()
                .try_for_each(|(lane, byte)| self.symbol(lane, table).map(|symbol| *byte = symbol))
        };
        rounds.iter_mut().try_for_each(|round| fill(round))?;
        fill(rest)?;
        Some(out)
    }

    /// Order 1: each state decodes an equal part of the output, with the previous symbol as its context. The last state
    /// also decodes the remainder.
    fn order_1(mut self, tables: &[Option<Box<Table>>; 256], size: usize) -> Option<Vec<u8>> {
        let (mut out, mut contexts, part) = (vec![0; size], [0_u8; N], size / N);
        let mut step = |lane: usize, at: usize| {
            contexts[lane] = self.symbol(lane, tables[usize::from(contexts[lane])].as_ref()?)?;
            out[at] = contexts[lane];
            Some(())
        };
        for offset in 0..part {
            (0..N).try_for_each(|lane| step(lane, lane * part + offset))?;
        }
        (N * part..size).try_for_each(|at| step(N - 1, at))?;
        Some(out)
    }
}
