//! Results as tables, JSON, pages and ichorCNA's files.

pub mod page;
pub mod plot;
mod summary;
mod table;

pub use summary::{Summary, percent, spreadsheet_text};
pub use table::{Format, write_aligned, write_summaries};
