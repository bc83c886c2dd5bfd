//! What a reader must know beside the numbers, in words.

use super::{Call, Estimate, Misfit};
use crate::genome::Chrom;
use crate::profile::{EventKind, Profile};

impl Estimate {
    /// Misfits, events that are not counted as tumour, missing chromosomes, a doubtful sex and size selection.
    pub fn notes(&self) -> Vec<String> {
        let (profile, sex) = (&self.profile, self.profile.sex);
        let mut notes: Vec<String> = self.misfits.iter().map(Misfit::to_string).collect();
        if self.call != Call::Unreliable {
            let named = profile.other_causes().filter(|event| event.kind != EventKind::Dropout);
            notes.extend(named.map(|event| format!("likely {event}, not counted as tumour")));
            notes.extend(dropouts(profile));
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
