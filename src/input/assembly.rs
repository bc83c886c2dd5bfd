//! Tells the genome build from what a file shows of its chromosomes.

use super::sufficiency::check_sufficient;
use super::{Coverage, Fault, Unit};
use crate::genome::{Build, Chrom, Grid, Projection, Tracks};

/// How far a file reaches on each chromosome.
#[derive(Clone, Debug, Default)]
pub(super) struct Extents {
    /// The last 0-based position that must exist. A last bin's end need not, since many tools do not clip it.
    pub last_start: [u32; Chrom::COUNT],
    /// The furthest end, or 0 for a chromosome that the file does not give.
    pub end: [u32; Chrom::COUNT],
}

impl Extents {
    /// Notes an interval of the file.
    #[inline]
    pub fn include(&mut self, chrom: Chrom, start: u32, end: u32) {
        let index = chrom.index();
        self.last_start[index] = self.last_start[index].max(start);
        self.end[index] = self.end[index].max(end);
    }

    /// For a text file that lacks its last line ending: refuses it if it also stops well short of the end of `chrom`.
    pub fn check_reaches_end(&self, chrom: Chrom) -> Result<(), Fault> {
        // Two of the widest bins. Y is exempt, because reads map only to its first half.
        const SLACK: u32 = 2 * Grid::COARSEST_BIN;
        let end = self.end[chrom.index()];
        let is_short = chrom != Chrom::Y && Build::ALL.iter().all(|build| end < build.length(chrom) - SLACK);
        if is_short { Err(Fault::ends_early(chrom, end)) } else { Ok(()) }
    }

    /// Why the file cannot be of `build`, if so.
    fn overrun(&self, build: Build) -> Option<String> {
        let chrom = Chrom::all().find(|&chrom| self.last_start[chrom.index()] >= build.length(chrom))?;
        let (reached, length) = (self.last_start[chrom.index()], build.length(chrom));
        Some(format!("chromosome {chrom} reaches base {reached}, but has {length} in {build}"))
    }

    fn exact_ends(&self, build: Build) -> usize {
        Chrom::all().filter(|&chrom| self.end[chrom.index()] == build.length(chrom)).count()
    }
}

/// The build of an alignment header with these chromosome lengths.
pub(super) fn from_lengths(lengths: &[(Chrom, u32)], asked: Option<Build>) -> Result<Build, Fault> {
    let misfit = |build: Build| lengths.iter().find(|&&(chrom, length)| build.length(chrom) != length);
    let describe = |(chrom, length): &(Chrom, u32)| format!("chromosome {chrom} has {length} bases");
    match Build::ALL.map(misfit) {
        [None, Some(misfit)] => agree(Build::Hg19, asked, || describe(misfit)),
        [Some(misfit), None] => agree(Build::Hg38, asked, || describe(misfit)),
        // The later misfit is the telling one, when a header follows one build up to some chromosome.
        [Some(first), Some(second)] => Err(Fault::OtherGenome(describe(first.max(second)))),
        [None, None] => Err(Fault::UnknownBuild),
    }
}

/// The coverage of a file that has no header to give its build. `bin` bins the file as one build or the other.
pub(super) fn settle(
    extents: &Extents,
    asked: Option<Build>,
    bin: impl Fn(Build) -> Coverage,
) -> Result<Coverage, Fault> {
    let found = match Build::ALL.map(|build| extents.overrun(build)) {
        [Some(hg19), Some(hg38)] => return Err(Fault::OtherGenome(format!("{hg19}; {hg38}"))),
        [None, Some(evidence)] => Some((Build::Hg19, evidence)),
        [Some(evidence), None] => Some((Build::Hg38, evidence)),
        [None, None] => Build::ALL.into_iter().find_map(|build| {
            if extents.exact_ends(build) > extents.exact_ends(build.other()) + 1 {
                return Some((build, "its chromosomes end where that build's do".to_owned()));
            }
            gaps_favour(&bin(build)).then(|| (build, "its empty bins lie in that build's gaps".to_owned()))
        }),
    };
    match (found, asked) {
        (Some((build, evidence)), _) => agree(build, asked, || evidence).map(bin),
        (None, Some(build)) => Ok(bin(build)),
        // A file with too little in it to tell would be refused whatever its build, so say that first.
        (None, None) => check_sufficient(&bin(Build::Hg19), None).and(Err(Fault::UnknownBuild)),
    }
}

fn agree(found: Build, asked: Option<Build>, evidence: impl FnOnce() -> String) -> Result<Build, Fault> {
    match asked {
        Some(asked) if asked != found => Err(Fault::WrongBuild { asked, found, evidence: evidence() }),
        _ => Ok(found),
    }
}

/// A sign test over the bins whose mappable share differs between the builds.
fn gaps_favour(coverage: &Coverage) -> bool {
    // Four standard deviations, since a wrong build is far worse than a request for --genome.
    const LEAD: f32 = 4.0;
    let (grid, build) = (coverage.grid, coverage.grid.build());
    let other_grid = Grid::new(build.other(), grid.bin_size()).expect("both builds have the same bin sizes");
    let usable = |to: Grid| Projection { from: Grid::finest(to.build()), to }.apply(&Tracks::of(to.build()).usable);
    let (here, there) = (usable(grid), usable(other_grid));
    let known = coverage.values.iter().filter(|&&value| value > 0.0);
    let typical = known.clone().sum::<f32>() / known.count().max(1) as f32;
    let level = |value: f32| match coverage.unit {
        _ if value.is_nan() => 0.0,
        Unit::Log2Ratio => 1.0,
        Unit::Count | Unit::Depth => value / typical,
    };
    let (mut lead, mut votes) = (0.0, 0.0_f32);
    for chrom in Chrom::autosomes().filter(|&chrom| grid.range(chrom).any(|bin| coverage.has_data(bin))) {
        for (bin, twin) in grid.range(chrom).zip(other_grid.range(chrom)) {
            if (here[bin] - there[twin]).abs() > 0.1 {
                let level = level(coverage.values[bin]);
                lead += ((level - there[twin]).abs() - (level - here[bin]).abs()).signum();
                votes += 1.0;
            }
        }
    }
    lead > LEAD * votes.sqrt()
}
