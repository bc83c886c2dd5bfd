//! What goes to standard error: messages, and the progress bar of long jobs, which shows only on a terminal.

use std::io::Write;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::iter::Either;
use rayon::prelude::*;

/// Prints a line on standard error. Where that is full or closed, there is no one to tell.
pub fn say(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "ctfrac: {message}");
}

/// A bar over `total` of `what`, which clears itself when dropped.
pub fn bar(total: u64, what: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {what}, {{eta}} left {{msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Does `job` for all `items` in parallel, under a bar. Gives the faults and the results, each in order.
pub fn each<I: Sync, T: Send>(items: &[I], what: &str, job: impl Fn(&I) -> Result<T> + Sync) -> (Vec<String>, Vec<T>) {
    let bar = bar(items.len() as u64, what);
    let results = items.par_iter().map(&job).inspect(|_| bar.inc(1));
    results.partition_map(|result| Either::from(result.map_err(|fault| format!("{fault:#}"))))
}
