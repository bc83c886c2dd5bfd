//! Sequence composition per bin, from the 100 kb tracks that `build.rs` packs.

use std::sync::OnceLock;

use super::{Build, Chrom, Grid};

const TRACK_BIN: u32 = 100_000;
/// Track bins in a 500 kb bin.
pub(super) const PARTS: usize = (Grid::FINEST_BIN / TRACK_BIN) as usize;
const RECORD_BYTES: usize = 14;

/// The columns of a packed record.
#[derive(Clone, Copy)]
enum Column {
    Gc,
    Usable,
    Repeat,
    LongRepeat,
    Centromere,
    LongArm,
    OtherBuild,
}

type Record = [u8; RECORD_BYTES];

fn read(record: &Record, column: Column) -> u16 {
    u16::from_le_bytes([record[2 * column as usize], record[2 * column as usize + 1]])
}

fn records(build: Build, chrom: Chrom) -> &'static [Record] {
    let packed: &[u8] = match build {
        Build::Hg19 => include_bytes!(concat!(env!("OUT_DIR"), "/hg19.tracks")),
        Build::Hg38 => include_bytes!(concat!(env!("OUT_DIR"), "/hg38.tracks")),
    };
    let count = |chrom| build.length(chrom).div_ceil(TRACK_BIN) as usize;
    let first: usize = Chrom::all().take(chrom.index()).map(count).sum();
    &packed.as_chunks().0[first..first + count(chrom)]
}

/// Where the long arm of `chrom` starts, to the nearest 100 kb.
pub fn centromere(build: Build, chrom: Chrom) -> u32 {
    static CENTROMERES: [OnceLock<Vec<u32>>; 2] = [const { OnceLock::new() }; 2];
    let find = |chrom| records(build, chrom).partition_point(|record| read(record, Column::LongArm) == 0) as u32;
    CENTROMERES[build as usize].get_or_init(|| Chrom::all().map(find).collect())[chrom.index()] * TRACK_BIN
}

/// For each 500 kb bin of `chrom`, where each of its 100 kb parts lies in the other build.
pub(super) fn lifted_parts(build: Build, chrom: Chrom) -> impl Iterator<Item = [Option<u32>; PARTS]> {
    records(build, chrom).chunks(PARTS).map(|parts| {
        std::array::from_fn(|part| {
            let lifted = read(parts.get(part)?, Column::OtherBuild);
            (lifted != u16::MAX).then(|| u32::from(lifted) * TRACK_BIN)
        })
    })
}

/// Composition of each bin of a build's 500 kb grid, as shares of a whole bin.
#[derive(Debug)]
pub struct Tracks {
    /// G and C among the known bases.
    pub gc: Vec<f32>,
    /// Neither an assembly gap nor blacklisted.
    pub usable: Vec<f32>,
    /// In repeats.
    pub repeat: Vec<f32>,
    /// In repeats of 3 kb or more, which stand in for low mappability.
    pub long_repeat: Vec<f32>,
    /// In a centromere band.
    pub centromere: Vec<f32>,
}

impl Tracks {
    /// The tracks on `Grid::finest(build)`.
    pub fn of(build: Build) -> &'static Tracks {
        static TRACKS: [OnceLock<Tracks>; 2] = [const { OnceLock::new() }; 2];
        TRACKS[build as usize].get_or_init(|| Tracks::average(build))
    }

    fn average(build: Build) -> Tracks {
        let [mut gc, mut usable, mut repeat, mut long_repeat, mut centromere] =
            std::array::from_fn(|_| Vec::with_capacity(Grid::finest(build).bin_count()));
        for parts in Chrom::all().flat_map(|chrom| records(build, chrom).chunks(PARTS)) {
            let (mut sums, mut sequenced) = ([0; Column::LongArm as usize], 0);
            for record in parts {
                for (sum, &bytes) in sums.iter_mut().zip(record.as_chunks().0) {
                    *sum += i32::from(u16::from_le_bytes(bytes));
                }
                sequenced += i32::from(read(record, Column::Gc) > 0);
            }
            let share = |column: Column, parts: i32| sums[column as usize] as f32 / 65535.0 / parts as f32;
            gc.push(share(Column::Gc, sequenced.max(1)));
            usable.push(share(Column::Usable, PARTS as i32));
            repeat.push(share(Column::Repeat, PARTS as i32));
            long_repeat.push(share(Column::LongRepeat, PARTS as i32));
            centromere.push(share(Column::Centromere, PARTS as i32));
        }
        Tracks { gc, usable, repeat, long_repeat, centromere }
    }

    /// Whether bin `index` is mappable enough to measure copy number in.
    pub fn is_usable(&self, index: usize) -> bool {
        self.usable[index] >= 0.9 && self.centromere[index] == 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn about_4800_autosomal_bins_are_usable() {
        for build in Build::ALL {
            let (grid, tracks) = (Grid::finest(build), Tracks::of(build));
            assert_eq!(tracks.gc.len(), grid.bin_count());
            let usable = (0..grid.autosomal_bins()).filter(|&bin| tracks.is_usable(bin)).count();
            assert!((4600..5000).contains(&usable), "{build}: {usable}");
        }
    }

    #[test]
    fn chromosome_1_has_its_centromere_near_125_mb() {
        let found = centromere(Build::Hg19, Chrom::numbered(1).unwrap());
        assert!(found.abs_diff(125_000_000) < 2_000_000, "{found}");
    }
}
