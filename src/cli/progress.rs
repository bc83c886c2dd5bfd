//! The progress bar of long jobs. It shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar over `total` of `what`, which clears itself when dropped.
pub fn bar(total: u64, what: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {what}, {{eta}} left {{msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}
