//! `ctfrac panel`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ctfrac::archive::Stored;
use ctfrac::input;
use ctfrac::panel::{Built, MAX_CONTROLS, Panel, PanelError, Performance, Verdict};
use ctfrac::report::{percent, write_aligned};

use super::inputs::ReadArgs;
use super::model::ModelChoice;
use super::progress;

/// Build a panel from a lab's cancer-free controls, and say what it gains
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Three or more controls in any input format, or folders of them
    #[arg(value_name = "CONTROL", required_unless_present = "sheet")]
    controls: Vec<PathBuf>,

    /// A sample sheet with a column of paths, and optionally one of names
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,

    /// Where to save the panel
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let sources = input::gather(&self.controls, self.sheet.as_deref())?;
        ensure!(sources.len() <= MAX_CONTROLS, PanelError::Count(sources.len()));
        let (model, options) = (self.model.model()?, self.read.options());
        let (faults, samples) = progress::each(&sources, "controls", |source| Ok(source.read(&options)?));
        ensure!(faults.is_empty(), faults.join("\n"));
        let built = Panel::build(model, &samples)?;
        built.panel.save(&self.out)?;
        let mut out = io::stdout().lock();
        describe(&built, &mut out)?;
        Ok(out.flush()?)
    }
}

fn describe(Built { panel, checked }: &Built, out: &mut dyn Write) -> io::Result<()> {
    let (kept, grid) = (panel.controls().len(), panel.grid);
    writeln!(
        out,
        "Kept {kept} of {} controls, in {} bins of {} kb.",
        checked.len(),
        grid.build(),
        grid.bin_size() / 1000
    )?;
    for control in checked.iter().filter(|control| control.verdict != Verdict::Kept) {
        writeln!(out, "{} is {}", control.name.replace(char::is_control, " "), control.verdict)?;
    }
    let both = [Performance::of(checked, |control| control.without), Performance::of(checked, |control| control.with)];
    let row = |name: &str, cell: fn(&Performance) -> String| [name.to_owned(), cell(&both[0]), cell(&both[1])];
    let rows = [
        ["each control, left out in turn", "without the panel", "with it"].map(str::to_owned),
        row("noise per 500 kb", |side| format!("{:.4}", side.bin_noise)),
        row("noise per chromosome", |side| format!("{:.4}", side.chromosome_noise)),
        row("top of the 95% interval", |side| format!("{:.2}%", 100.0 * side.upper_bound)),
        row("false calls", |side| format!("{} of {}", side.false_calls, side.controls)),
        row("false-call rate, at most (95%)", |side| percent(side.highest_false_call_rate())),
    ];
    writeln!(out)?;
    write_aligned(&rows, out)?;
    if both[1].upper_bound > 0.95 * both[0].upper_bound {
        writeln!(
            out,
            "\nThe panel gains little: the model already removes this background, or the controls are few or shallow."
        )?;
    }
    if checked.iter().any(|control| matches!(control.verdict, Verdict::LikeCancer(_))) {
        writeln!(out, "\nFalse calls include the controls that look like cancer. Leave out any that are known to be.")?;
    }
    Ok(())
}
