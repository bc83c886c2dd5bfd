//! The sequence composition of any short region, from the 10 kb windows that `build.rs` packs.

use super::{Bin, Build, Chrom};

const WINDOW: u32 = 10_000;

/// Means over the windows of a region. All but `residual` are shares from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Composition {
    /// The bases that the assembly knows.
    pub known: f32,
    /// G and C.
    pub gc: f32,
    /// The 50-mers that map to one place.
    pub mappability: f32,
    /// The windows whose coverage is too erratic to give a `residual`.
    pub unrated: f32,
    /// The relative coverage that GC and mappability leave unexplained in 1000 Genomes samples.
    pub residual: f32,
}

impl Composition {
    /// A function from a place on `chrom` to its composition.
    pub fn along(build: Build, chrom: Chrom) -> impl Fn(Bin) -> Composition {
        let packed: &[u8] = match build {
            Build::Hg19 => include_bytes!(concat!(env!("OUT_DIR"), "/hg19.windows")),
            Build::Hg38 => include_bytes!(concat!(env!("OUT_DIR"), "/hg38.windows")),
        };
        let count = |chrom| build.length(chrom).div_ceil(WINDOW) as usize;
        let first: usize = Chrom::all().take(chrom.index()).map(count).sum();
        // Each is four percentages: known, GC, mappability, and the residual as a signed byte.
        let windows: &[[u8; 4]] = &packed.as_chunks().0[first..first + count(chrom)];
        move |place| {
            let mut sums = [0.0; 5];
            let first = place.start / WINDOW;
            let inside = (first..place.end.div_ceil(WINDOW)).zip(windows.get(first as usize..).unwrap_or_default());
            for (index, &[known, gc, mappability, residual]) in inside {
                let bases = place.overlap(Bin { chrom, start: index * WINDOW, end: (index + 1) * WINDOW }) as f32;
                let (residual, unrated) =
                    if residual.cast_signed() == i8::MIN { (0, 100) } else { (residual.cast_signed(), 0) };
                let values = [known.into(), gc.into(), mappability.into(), unrated as f32, f32::from(residual)];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += bases * value);
            }
            let [known, gc, mappability, unrated, residual] =
                sums.map(|sum| sum / (100.0 * place.width().max(1) as f32));
            Composition { known, gc, mappability, unrated, residual }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Grid, Mapping};

    #[test]
    fn windows_average_to_the_coarse_tracks() {
        for (build, index) in [(Build::Hg19, 700), (Build::Hg38, 5000), (Build::Hg38, 5900)] {
            let (bin, mapping) = (Grid::finest(build).bin(index), Mapping::of(build));
            let found = Composition::along(build, bin.chrom)(bin);
            assert!((found.mappability - mapping.mappability[index]).abs() < 1e-3, "{build} {index}");
            assert!(
                (found.residual - mapping.residual[index]).abs() + (found.unrated - mapping.unrated[index]).abs()
                    < 1e-3
            );
        }
    }
}
