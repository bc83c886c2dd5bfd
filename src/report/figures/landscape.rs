//! A cohort's gains and losses along the genome.

use super::genome::{WIDTH, chromosome_ticks};
use crate::estimate::segments::Direction;
use crate::genome::{Build, Chrom, Grid};
use crate::numeric::percent;
use crate::report::Row;
use crate::report::plot::{Axis, Chart, Color, Margins, Style, Svg, palette};

/// More samples than this share the heat map's rows, which a screen could not tell apart anyway.
const MAX_ROWS: usize = 120;
/// Up to this many samples are named.
const MAX_NAMED: usize = 40;
const SHADES: i32 = 4;
const GAIN: Color = Color(0xc8421b);
const LOSS: Color = palette::BLUE;

/// The samples that have copy numbers, the highest fraction first, with their direction in each 5 Mb bin of 1-22 and X.
pub(in crate::report) struct Landscape<'a>(Vec<(&'a Row, Vec<Option<Direction>>)>);

/// The builds differ by less than a bin, so one grid serves both.
fn grid() -> Grid {
    Grid::new(Build::Hg19, Grid::COARSEST_BIN).expect("it is a grid's size")
}

impl<'a> Landscape<'a> {
    /// `None` if no sample has copy numbers.
    pub fn of(rows: &'a [Row]) -> Option<Self> {
        let grid = grid();
        let directions = |row: &'a Row| {
            let mut directions = vec![None; grid.range(Chrom::X).end];
            for segment in &row.segments {
                // A bin takes the segment at its middle.
                let (bins, size) = (grid.range(segment.chrom), grid.bin_size());
                let [first, end] = [segment.start, segment.end]
                    .map(|at| (bins.start + ((at + size / 2) / size) as usize).min(bins.end));
                directions[first..end].fill(segment.call.map(|call| call.direction));
            }
            (row, directions)
        };
        let mut samples: Vec<_> = rows.iter().filter(|row| row.has_solution).map(directions).collect();
        samples.sort_by(|a, b| b.0.summary.tumor_fraction.total_cmp(&a.0.summary.tumor_fraction));
        (!samples.is_empty()).then_some(Landscape(samples))
    }

    fn chart(&self, y: Axis, height: f64) -> Chart {
        let grid = grid();
        let x =
            Axis::linear("Chromosome", 0.0, grid.range(Chrom::X).end as f64).with_ticks(chromosome_ticks(grid, true));
        let longest =
            self.0.iter().map(|(row, _)| super::intervals::shortened(&row.summary.sample).chars().count()).max();
        let left = if self.0.len() <= MAX_NAMED { (16.0 + 6.6 * longest.unwrap_or(0) as f64).max(56.0) } else { 56.0 };
        Chart::with_margins(WIDTH, height, x, y, Margins { left, right: 6.0, top: 8.0, bottom: 42.0 })
    }

    fn finish(mut chart: Chart, (low, high): (f64, f64)) -> Svg {
        let ends = Chrom::autosomes().map(|chrom| (grid().range(chrom).end as f64, low, high));
        chart.error_bars(&Style::new(palette::GREY).size(0.5), ends).finish()
    }

    /// How often each bin is gained, upwards, and lost, downwards.
    pub fn frequencies(&self) -> Svg {
        let ticks = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share: f64| (share, percent(share.abs(), 0)));
        let mut chart = self.chart(Axis::linear("Share of samples", -1.0, 1.0).with_ticks(ticks), 260.0);
        for (direction, name, color, sign) in
            [(Direction::Gain, "gained", GAIN, 1.0), (Direction::Loss, "lost", LOSS, -1.0)]
        {
            let bar = |bin: usize| {
                let count = self.0.iter().filter(|sample| sample.1[bin] == Some(direction)).count();
                (bin as f64, bin as f64 + 1.0, sign * count as f64 / self.0.len() as f64)
            };
            chart.bars(&Style::new(color).named(name), (0..self.0[0].1.len()).map(bar));
        }
        chart.horizontal(&Style::new(palette::INK).size(0.6), 0.0);
        Landscape::finish(chart, (-1.0, 1.0))
    }

    /// A row per sample. Where samples share a row, its shade is their gains less their losses.
    pub fn heat_map(&self) -> Svg {
        let (count, together) = (self.0.len() as f64, self.0.len().div_ceil(MAX_ROWS));
        let names = self.0.iter().rev().map(|(row, _)| super::intervals::shortened(&row.summary.sample));
        let y = if self.0.len() <= MAX_NAMED {
            Axis::categories("", names)
        } else {
            Axis::linear("Samples, by fraction", -0.5, count - 0.5).with_ticks([])
        };
        let mut chart = self.chart(y, 50.0 + (15.0 * count).min(if self.0.len() <= MAX_NAMED { 600.0 } else { 480.0 }));
        let mut by_shade = vec![Vec::new(); 2 * SHADES as usize + 1];
        for (index, samples) in self.0.chunks(together).enumerate() {
            let shade = |bin: usize| {
                let sign = |direction| {
                    i32::from(direction == Some(Direction::Gain)) - i32::from(direction == Some(Direction::Loss))
                };
                let net = f64::from(SHADES * samples.iter().map(|sample| sign(sample.1[bin])).sum::<i32>());
                (net / samples.len() as f64).round() as i32
            };
            let shades: Vec<i32> = (0..samples[0].1.len()).map(shade).collect();
            let (top, mut left) = (count - 0.5 - (index * together) as f64, 0.0);
            for run in shades.chunk_by(|a, b| a == b) {
                by_shade[(run[0] + SHADES) as usize]
                    .push([(left, top), (left + run.len() as f64, top - samples.len() as f64)]);
                left += run.len() as f64;
            }
        }
        for (shade, cells) in (-SHADES..).zip(by_shade).filter(|(shade, _)| *shade != 0) {
            let full = if shade > 0 { GAIN } else { LOSS };
            chart.rectangles(
                &Style::new(palette::WHITE.towards(full, f64::from(shade.abs()) / f64::from(SHADES))),
                cells,
            );
        }
        Landscape::finish(chart, (-0.5, count - 0.5))
    }
}
