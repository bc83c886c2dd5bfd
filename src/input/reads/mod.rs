//! Files of reads or fragments, which are counted into bins in one pass.

mod bam;
mod cells;
mod cram;
mod fragments;
mod sam;
mod tally;

pub(super) use bam::read_bam;
pub(super) use cram::read_cram;
pub(super) use fragments::{FragmentColumns, read_fragments};
pub(super) use sam::{Contigs, is_sam, read_sam};
