//! Puts draws in order of time by the numbers in their file names.

use super::Source;

/// A name's text in lower case with `#` for each number, and those numbers.
fn numbered(name: &str) -> (String, Vec<u64>) {
    let (mut shape, mut numbers) = (String::new(), Vec::new());
    for part in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let part = String::from_utf8_lossy(part);
        match part.parse() {
            Ok(number) if part.starts_with(|c: char| c.is_ascii_digit()) => {
                shape.push('#');
                numbers.push(number);
            }
            _ => shape += &part.to_lowercase(),
        }
    }
    (shape, numbers)
}

/// The numbers in each draw's name, if sorting by them gives the order in time. The names must differ only in their
/// numbers, and what varies must be a single number, a date with its year first, or a cycle and its day.
fn times(sources: &[Source]) -> Option<Vec<Vec<u64>>> {
    let (shapes, numbers): (Vec<String>, Vec<Vec<u64>>) = sources.iter().map(|source| numbered(&source.name)).unzip();
    let first = numbers.first()?;
    if shapes.iter().any(|shape| *shape != shapes[0]) || numbers.iter().any(|own| own.len() != first.len()) {
        return None;
    }
    let varying: Vec<usize> = (0..first.len()).filter(|&at| numbers.iter().any(|own| own[at] != first[at])).collect();
    let is_year = |at: usize| numbers.iter().all(|own| (1990..2100).contains(&own[at]));
    let (&from, &to) = varying.first().zip(varying.last())?;
    let is_date = (to.saturating_sub(2)..=from).any(|at| is_year(at) && at + 2 < first.len());
    let is_cycle = to == from + 1
        && shapes[0].replace(['_', '-', '.', ' '], "").replace("cycle", "c").replace("day", "d").contains("c#d#");
    (from == to || is_date || is_cycle).then_some(numbers)
}

/// Sorts a folder's draws by the numbers in their names.
pub(super) fn sort_folder(sources: &mut Vec<Source>) -> Result<(), String> {
    let Some(times) = times(sources) else {
        let problem =
            "the files' names do not show their order in time; list the files in order, or give a sample sheet";
        return if sources.len() < 2 { Ok(()) } else { Err(problem.to_owned()) };
    };
    let mut timed: Vec<_> = times.into_iter().zip(sources.drain(..)).collect();
    timed.sort_by(|a, b| a.0.cmp(&b.0));
    sources.extend(timed.into_iter().map(|(_, source)| source));
    Ok(())
}

/// Whether the draws are in alphabetical order but not in numerical order, as when a shell's `*` puts `day120` before
/// `day30`.
pub(super) fn is_misled_by_alphabet(sources: &[Source]) -> bool {
    sources.is_sorted_by_key(|source| &source.path) && times(sources).is_some_and(|times| !times.is_sorted())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(names: &[&str]) -> Option<String> {
        let mut sources = names.iter().map(|name| Source::from_path(name.as_ref())).collect();
        sort_folder(&mut sources).ok()?;
        Some(sources.iter().map(|source| &*source.name).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn only_names_that_show_an_order_are_sorted() {
        assert_eq!(sorted(&["P1_day120", "P1_Day30", "P1_day7"]).unwrap(), "P1_day7 P1_Day30 P1_day120");
        assert_eq!(sorted(&["C10D1", "C2D15", "C2D8"]).unwrap(), "C2D8 C2D15 C10D1");
        assert_eq!(sorted(&["2024-10-01", "2024-9-30"]).unwrap(), "2024-9-30 2024-10-01");
        for names in [["baseline", "week6"], ["P1_day7", "P2_day3"], ["01-03-2024", "02-01-2024"], ["day7", "week1"]] {
            assert_eq!(sorted(&names), None, "{names:?}");
        }
    }
}
