//! Results as tables, JSON, pages and ichorCNA's files.

mod chromosomes;
mod cohort;
mod cohort_tables;
mod copy_tables;
mod credit;
mod figures;
mod findings;
mod ichorcna;
mod json;
pub(crate) mod page;
mod panel;
pub(crate) mod plot;
mod response;
mod run;
mod sample;
mod sample_page;
mod summary;
mod table;
mod tracked;
mod trend;
mod tsv;
mod vcf;

pub use cohort::write_cohort;
pub(crate) use credit::Credit;
pub use findings::Measures;
pub use panel::describe_panel;
pub use response::{Courses, PatientSummary};
pub use run::RunInfo;
pub use sample::{Row, prepare_folder, write_sample};
pub use summary::Summary;
pub(crate) use summary::spreadsheet_text;
pub use table::{Format, write_aligned, write_summaries};
pub use tracked::{Series, TrackedSummary, write_tracked};
use trend::trend_page;
