//! A tumour's mean copy numbers, and their compact form.

use super::layout::LAYOUT;

/// The mean genome of a tumour's cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Bulk {
    /// The copy number of each autosomal bin of the model grid.
    pub copies: Vec<f32>,
    /// The mean of `copies` over usable bins.
    pub ploidy: f32,
}

impl Bulk {
    /// Works out the ploidy of `copies`, which must cover the model grid's autosomal bins.
    pub fn new(copies: Vec<f32>) -> Bulk {
        // Separate lanes let the sum run on vector instructions.
        let mut lanes = [0.0f32; 8];
        for run in &LAYOUT.usable {
            let (chunks, rest) = copies[run.clone()].as_chunks::<8>();
            for chunk in chunks {
                lanes = std::array::from_fn(|lane| lanes[lane] + chunk[lane]);
            }
            lanes[0] += rest.iter().sum::<f32>();
        }
        Bulk { ploidy: lanes.iter().sum::<f32>() / LAYOUT.usable_bins as f32, copies }
    }

    /// The share of usable bins whose rounded copy number is not the commonest one.
    pub fn altered_share(&self) -> f32 {
        // The mode is nearly always next to the ploidy: look there first, and stop once no other state can win.
        let nearest = self.ploidy.round();
        let (mut modal, mut left) = (0.0f32, 1.0);
        for step in 0..64 {
            let state = nearest + if step % 2 == 0 { step / 2 } else { -(step + 1) / 2 } as f32;
            let share = LAYOUT.share(&self.copies, |copies| (copies >= state - 0.5) & (copies < state + 0.5));
            (modal, left) = (modal.max(share), left - share);
            if modal >= left {
                break;
            }
        }
        1.0 - modal
    }
}

/// Bins of one chromosome at one copy number.
#[derive(Clone, Copy, Debug)]
struct Run {
    autosome: u8,
    start: u16,
    end: u16,
    copies: f32,
}

/// A run-length coded profile.
#[derive(Clone, Debug)]
pub(super) struct Runs(Box<[Run]>);

impl Runs {
    pub fn of(copies: &[f32]) -> Runs {
        let mut runs = Vec::new();
        for (autosome, place) in (0..).zip(&LAYOUT.autosomes) {
            let mut start = place.bins.start as u16;
            for equal in copies[place.bins.clone()].chunk_by(|a, b| a == b) {
                let end = start + equal.len() as u16;
                runs.push(Run { autosome, start, end, copies: equal[0] });
                start = end;
            }
        }
        Runs(runs.into())
    }

    /// Overwrites the autosomes whose bits are set in `chosen`.
    pub fn write(&self, chosen: u32, copies: &mut [f32]) {
        for run in self.0.iter().filter(|run| chosen >> run.autosome & 1 == 1) {
            copies[run.start.into()..run.end.into()].fill(run.copies);
        }
    }

    pub fn expand(&self) -> Vec<f32> {
        let mut copies = vec![0.0; LAYOUT.bins];
        self.write(u32::MAX, &mut copies);
        copies
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ploidy_and_altered_share_count_usable_bins_only() {
        let mut copies = vec![90.0; LAYOUT.bins];
        let usable = LAYOUT.usable.iter().cloned().flatten();
        // The mode, 2, holds 40% and lies far from the mean.
        usable.enumerate().for_each(|(rank, bin)| copies[bin] = [1.8, 2.2, 5.0, 6.0, 10.0][rank % 5]);
        let bulk = Bulk::new(copies);
        assert!((bulk.ploidy - 5.0).abs() < 0.01, "{}", bulk.ploidy);
        assert!((bulk.altered_share() - 0.6).abs() < 0.001, "{}", bulk.altered_share());
        assert_eq!(Runs::of(&bulk.copies).expand(), bulk.copies);
    }
}
