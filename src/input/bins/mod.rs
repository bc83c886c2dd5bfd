//! Files that are already binned: wigs, and tables of counts, depths or ratios.

mod columns;
mod interval;
mod intervals;
mod off_target;
mod regrid;
mod scale;
mod wig;

pub use columns::Columns;
pub(super) use columns::{CHROM, END, START, read_on_target, read_table};
pub(super) use wig::{is_wig, read_wig};
pub use wig::{write_counts, write_wig};
