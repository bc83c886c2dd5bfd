//! A patient's matched normal, which all of their draws share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::genome::Sex;
use crate::input::{Fault, ReadOptions, Sample, read_any_depth};

/// The file of a patient's blood cells or normal tissue. It is read once, however many draws have it.
#[derive(Clone, Debug, PartialEq)]
pub struct MatchedNormal {
    /// The file.
    pub path: PathBuf,
    sample: Arc<OnceLock<Arc<Sample>>>,
}

impl MatchedNormal {
    /// The normal at `path`. Its clones share what is read.
    pub fn new(path: &Path) -> MatchedNormal {
        MatchedNormal { path: path.to_owned(), sample: Arc::default() }
    }

    /// Makes this the normal of `sample`, which was read with `options`.
    pub fn attach_to(&self, sample: Sample, options: &ReadOptions) -> Result<Sample, Fault> {
        // Two threads may both read it. Waiting for each other inside parallel work could hang them.
        let normal = match self.sample.get() {
            Some(normal) => normal.clone(),
            None => {
                // Cells' DNA is sheared, so its lengths mean nothing. Its own sex is a check on the sample's.
                let options = ReadOptions { fragment_length: None, sex: Sex::Unknown, ..options.clone() };
                // One with too little in it is flagged later, and does not cost the sample its result.
                let read = |options| read_any_depth(&self.path, options).map_err(|fault| Fault::Normal(fault.into()));
                let (mut normal, whole_genome) = (read(&options)?, ReadOptions { targets: None, ..options.clone() });
                let fits = |one: &Sample| one.capture.as_ref().is_none_or(|capture| capture.fits_targets);
                if fits(&sample) && !fits(&normal) {
                    normal = read(&whole_genome)?;
                }
                self.sample.get_or_init(|| normal.into()).clone()
            }
        };
        match [&sample, &normal].map(|one| one.coverage.grid.build()) {
            [own, other] if own != other => Err(Fault::NormalsBuild { own, normal: other }),
            _ => Ok(Sample { normal: Some(normal), ..sample }),
        }
    }
}
