//! One cell's rearranged chromosomes.

use std::ops::Range;
use std::rc::Rc;

use super::layout::LAYOUT;

/// Consecutive reference bins. The second parent's are numbered after all of the first's.
pub(super) type Block = Range<usize>;

/// One physical chromosome. Positions on it count bins in its rearranged order.
#[derive(Clone)]
pub(super) struct Homologue {
    pub autosome: usize,
    pub length: usize,
    /// The length of the short arm.
    pub centromere: usize,
    blocks: Rc<[Block]>,
}

impl Homologue {
    /// The reference blocks that make up `span`.
    pub fn blocks(&self, span: Range<usize>) -> impl Iterator<Item = Block> + Clone + '_ {
        let mut offset = 0;
        self.blocks.iter().filter_map(move |block| {
            let (from, to) = (span.start.max(offset), span.end.min(offset + block.len()));
            let part = (from < to).then(|| block.start + from - offset..block.start + to - offset);
            offset += block.len();
            part
        })
    }

    /// The reference bin at `position`.
    pub fn bin(&self, position: usize) -> usize {
        self.blocks(position..position + 1).next().expect("the position is on the homologue").start % LAYOUT.bins
    }

    /// This homologue with `span` present `times` times in tandem; 0 deletes it.
    pub fn repeating(&self, span: Range<usize>, times: usize) -> Homologue {
        let Range { start, end } = span;
        let middle = std::iter::repeat_n(self.blocks(start..end), times).flatten();
        let blocks = self.blocks(0..start).chain(middle).chain(self.blocks(end..self.length)).collect();
        let moved = |position: usize| position + times * (end - start) - (end - start);
        let centromere = match self.centromere {
            after if after >= end => moved(after),
            inside if times == 0 => inside.min(start),
            unmoved => unmoved,
        };
        Homologue { autosome: self.autosome, length: moved(self.length), centromere, blocks }
    }

    /// A chromosome made of `span` alone.
    pub fn fragment(&self, span: Range<usize>) -> Homologue {
        let centromere = self.centromere.clamp(span.start, span.end) - span.start;
        Homologue { autosome: self.autosome, length: span.len(), centromere, blocks: self.blocks(span).collect() }
    }
}

/// A cell's homologues. A daughter shares the unchanged ones with her mother.
#[derive(Clone)]
pub(super) struct Karyotype(pub Vec<Homologue>);

impl Karyotype {
    pub fn diploid() -> Karyotype {
        let parent = |offset: usize| {
            LAYOUT.autosomes.iter().enumerate().map(move |(autosome, place)| Homologue {
                autosome,
                length: place.bins.len(),
                centromere: place.centromere - place.bins.start,
                blocks: std::iter::once(offset + place.bins.start..offset + place.bins.end).collect(),
            })
        };
        Karyotype(parent(0).chain(parent(LAYOUT.bins)).collect())
    }

    pub fn double(&mut self) {
        self.0.extend_from_within(..);
    }

    fn blocks_of(&self, autosome: usize) -> impl Iterator<Item = &Block> {
        self.0.iter().filter(move |homologue| homologue.autosome == autosome).flat_map(|found| found.blocks.iter())
    }

    /// How far the copy number of `bin`, which is on `autosome`, lies above the cell's ploidy.
    pub fn excess(&self, autosome: usize, bin: usize) -> f64 {
        let holds = |block: &&Block| block.contains(&bin) || block.contains(&(bin + LAYOUT.bins));
        let bins: usize = self.0.iter().map(|homologue| homologue.length).sum();
        self.blocks_of(autosome).filter(holds).count() as f64 - bins as f64 / LAYOUT.bins as f64
    }

    /// The number of bins of `autosome` with no copy left.
    pub fn nullisomic_bins(&self, autosome: usize) -> usize {
        let bins = &LAYOUT.autosomes[autosome].bins;
        let mut present = vec![false; bins.len()];
        for block in self.blocks_of(autosome) {
            present[block.start % LAYOUT.bins - bins.start..][..block.len()].fill(true);
        }
        present.iter().filter(|&&present| !present).count()
    }

    /// Copies of each bin of the first parent's genome, then of the second's.
    pub fn allele_copies(&self) -> Vec<i32> {
        let mut copies = vec![0; 2 * LAYOUT.bins];
        for block in self.0.iter().flat_map(|homologue| homologue.blocks.iter()) {
            copies[block.clone()].iter_mut().for_each(|copies| *copies += 1);
        }
        copies
    }

    /// Total copies of each bin.
    pub fn copies(&self) -> Vec<f32> {
        let alleles = self.allele_copies();
        let (first, second) = alleles.split_at(LAYOUT.bins);
        first.iter().zip(second).map(|(first, second)| (first + second) as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_events_use_rearranged_coordinates() {
        let mut cell = Karyotype::diploid();
        let centromere = cell.0[0].centromere;
        // Bins 2 and 3 become 2 3 2 3 2 3; the deletion then takes the last 3 and bin 4.
        cell.0[0] = cell.0[0].repeating(2..4, 3).repeating(7..9, 0);
        assert_eq!(cell.copies()[..6], [2.0, 2.0, 4.0, 3.0, 1.0, 2.0]);
        assert_eq!(cell.0[0].centromere, centromere + 2);
        cell.0[22] = cell.0[22].repeating(3..5, 0);
        assert_eq!(cell.nullisomic_bins(0), 1);
    }
}
