//! What a new panel holds, and what it gains.

use std::io::{self, Write};

use super::write_aligned;
use crate::numeric::percent;
use crate::panel::{Built, Performance, Verdict};

/// The report, as lines of text.
pub fn describe_panel(built: &Built) -> String {
    let mut text = Vec::new();
    describe(built, &mut text).expect("a vector takes any text");
    String::from_utf8_lossy(&text).into_owned()
}

fn describe(Built { panel, checked }: &Built, out: &mut dyn Write) -> io::Result<()> {
    let (kept, grid) = (panel.controls().len(), panel.grid);
    let (kind, left_out) = match panel.is_of_patients() {
        true => ("draws", "the kept draws, each without its patient"),
        false => ("controls", "each control, left out in turn"),
    };
    writeln!(
        out,
        "Kept {kept} of {} {kind}, in {} bins of {} kb.",
        checked.len(),
        grid.build(),
        grid.bin_size() / 1000
    )?;
    if let Some(drift) = panel.off_target_drift() {
        writeln!(
            out,
            "They are off-target reads, and it allows for a drift of {} over 16 Mb.",
            percent(drift.into(), 1)
        )?;
    }
    for control in checked
        .iter()
        .filter(|control| !matches!(control.verdict, Verdict::Kept | Verdict::Unused | Verdict::Flattened))
    {
        writeln!(out, "{} is {}", control.name.replace(char::is_control, " "), control.verdict)?;
    }
    let both = [Performance::of(checked, |control| control.without), Performance::of(checked, |control| control.with)];
    let row = |name: &str, cell: fn(&Performance) -> String| [name.to_owned(), cell(&both[0]), cell(&both[1])];
    let rows = [
        [left_out, "without the panel", "with it"].map(str::to_owned),
        row("noise per 500 kb", |side| format!("{:.4}", side.bin_noise)),
        row("noise per chromosome", |side| format!("{:.4}", side.chromosome_noise)),
        row("top of the 95% interval", |side| percent(side.upper_bound.into(), 2)),
        row("false calls", |side| format!("{} of {}", side.false_calls, side.controls)),
        row("false-call rate, at most (95%)", |side| percent(side.highest_false_call_rate(), 1)),
    ];
    writeln!(out)?;
    // Patients' draws were chosen for having no tumour detected, so the rows on false calls would mean nothing.
    write_aligned(&rows[..if panel.is_of_patients() { 4 } else { rows.len() }], out)?;
    if checked.iter().any(|control| control.verdict == Verdict::Flattened) {
        let advice =
            "so the panel holds only what varies within their segments. Draws with little tumour would add more.";
        return writeln!(out, "\nUnder three patients have a draw with no tumour detected, {advice}");
    }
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
