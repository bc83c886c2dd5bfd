//! What a reader must know beside the numbers, in words.

use super::{Amplicon, Call, Estimate, Misfit, Normal};
use crate::genome::Chrom;
use crate::input::Choice;
use crate::profile::{EventKind, Piece, Profile};

/// A genome is flat if nine tenths of it lie within this of the usual ratio.
const FLAT: f32 = 0.03;
const MAX_AMPLICONS: usize = 3;

impl Estimate {
    /// Misfits, events that are not counted as tumour, lone amplicons, off-target reads, a doubtful normal, the user's
    /// choices, missing chromosomes, a doubtful sex and size selection.
    pub fn notes(&self) -> Vec<String> {
        let (profile, sex) = (&self.profile, self.profile.sex);
        let mut notes: Vec<String> = self.misfits.iter().map(Misfit::to_string).collect();
        if self.call != Call::Unreliable {
            let named = profile.other_causes().filter(|event| event.kind != EventKind::Dropout);
            notes.extend(named.map(|event| match event.in_normal {
                true => format!("{event} in the normal, not counted as tumour"),
                false => format!("likely {event}, not counted as tumour"),
            }));
            notes.extend(dropouts(profile));
            notes.extend(lone_amplicons(self));
        }
        if let Some(capture) = &self.capture {
            let would_help = profile.sequencing.is_uncontrolled() && self.misfits.is_empty();
            let advice = if would_help { ", and a --panel would narrow the interval" } else { "" };
            notes.push(format!("{capture}{advice}"));
        }
        if let Some(Normal { sample, flag: Some(flag), .. }) = &self.normal {
            notes.push(format!("the normal {sample} {flag}"));
        }
        if self.choice != Choice::default() {
            notes.push(format!("{} by the user", self.choice));
        }
        if let missing @ [_, ..] = &profile.missing_chromosomes()[..] {
            notes.push(format!("no data on {}, so changes there are not seen", listed(missing)));
        }
        if sex.call.contradicts(sex.shown) {
            notes.push(format!("given as {}, but X and Y look {}: it may be a swapped sample", sex.call, sex.shown));
        }
        if let Some(lengths) = self.reads.as_ref().and_then(|reads| reads.size_selection.as_ref()) {
            let (shortest, longest) = (lengths.start(), lengths.end());
            notes.push(format!("describes the selected fragments of {shortest}-{longest} bp, not the whole plasma"));
        }
        notes
    }
}

/// The highest amplicons of a sample that is otherwise flat, where the fraction says least about them.
fn lone_amplicons(Estimate { profile, call, .. }: &Estimate) -> Option<String> {
    let amplicons = Some(Amplicon::all(profile)).filter(|amplicons| !amplicons.is_empty())?;
    let bins = |keep: &dyn Fn(&Piece) -> bool| {
        profile.autosomal_pieces().iter().filter(|piece| keep(piece)).map(|piece| piece.measured).sum::<usize>()
    };
    let is_flat = 10 * bins(&|piece| (piece.ratio - 1.0).abs() > FLAT + 3.0 * piece.variance.sqrt()) < bins(&|_| true);
    let named: Vec<String> = amplicons.iter().take(MAX_AMPLICONS).map(Amplicon::to_string).collect();
    (is_flat || *call == Call::NotDetected).then(|| format!("strong amplicon in a flat genome: {}", named.join(", ")))
}

fn dropouts(profile: &Profile) -> Option<String> {
    let events: Vec<_> = profile.other_causes().filter(|event| event.kind == EventKind::Dropout).collect();
    let mut chroms: Vec<Chrom> = events.iter().map(|event| event.chrom).collect();
    chroms.dedup();
    let megabases = events.iter().map(|event| f64::from(event.end - event.start)).sum::<f64>() / 1e6;
    (!events.is_empty())
        .then(|| format!("{megabases:.0} Mb of {} have too few reads to be tumour, and are left out", listed(&chroms)))
}

/// Such as `chr3, 13-22`.
fn listed(chroms: &[Chrom]) -> String {
    let runs = chroms.chunk_by(|a, b| a.index() + 1 == b.index()).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("chr{}", runs.collect::<Vec<_>>().join(", "))
}
