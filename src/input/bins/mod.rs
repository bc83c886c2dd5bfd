//! Files that are already binned: wigs, and tables of counts, depths or ratios.

mod columns;
mod intervals;
mod regrid;
mod scale;
mod wig;

pub use columns::Columns;
pub(super) use columns::{CHROM, END, START, read_table};
pub use wig::write_wig;
pub(super) use wig::{is_wig, read_wig, write_wig_header};
