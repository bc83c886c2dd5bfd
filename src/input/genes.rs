//! A user's genes: a BED file, or a list of names.

use std::collections::HashSet;
use std::path::Path;

use super::bins::{CHROM, END, START};
use super::error::quoted;
use super::lines::Lines;
use super::table::Table;
use super::{Fault, InputError, chrom_named, stream};
use crate::genome::{Bin, Build, Gene};

/// Above the number of human genes.
const MAX_GENES: usize = 100_000;
const NAME: &[&str] = &["gene", "gene_name", "symbol", "gene_symbol", "hugo_symbol", "name", "genes"];

/// The genes of a file. A BED's places are taken to be in each sample's own build, and its rows of one name on one
/// chromosome, such as a gene's exons, are joined. A name alone must be one of [`Gene::shipped`].
pub fn read_genes(path: &Path) -> Result<Vec<Gene>, InputError> {
    let open = || Lines::new(stream::open_text(path, "give a BED file or a list of names")?);
    let attempt = || {
        let genes = match Table::with_header_or_bed(open()?, &[CHROM, START, END])? {
            Some(table) => placed(table)?,
            None => match Table::open(path, &[NAME]) {
                Ok(table) => named(column_of_names(table)?)?,
                Err(_) => named(words(open()?)?)?,
            },
        };
        if genes.iter().all(|gene| gene.places == [None; 2]) {
            Err(Fault::Layout("it lists no genes on chromosomes 1-22, X or Y".into()))
        } else {
            Ok(genes)
        }
    };
    attempt().map_err(|fault| fault.in_file(path))
}

fn within_limit(count: usize) -> Result<(), Fault> {
    if count > MAX_GENES { Err(Fault::Limit { limit: MAX_GENES, what: "genes" }) } else { Ok(()) }
}

fn placed(mut table: Table) -> Result<Vec<Gene>, Fault> {
    let (chrom, start, end, name) = match table.names() {
        [] => (0, 1, 2, Some(3)),
        _ => (table.require(CHROM)?, table.require(START)?, table.require(END)?, table.column(NAME)?),
    };
    let (mut genes, mut known) = (Vec::<(String, Bin)>::new(), std::collections::HashMap::new());
    let mut elsewhere = std::collections::BTreeSet::new();
    while let Some(row) = table.next_row()? {
        let name = name.filter(|&column| !matches!(row.bytes(column), b"" | b"."));
        let name = name.map(|column| row.text(column)).transpose()?;
        let Some(chrom) = chrom_named(row.bytes(chrom)) else {
            elsewhere.extend(name.map(str::to_owned));
            within_limit(elsewhere.len())?;
            continue;
        };
        let place = Bin { chrom, start: row.position(start)?, end: row.position(end)? };
        if place.end <= place.start || Build::ALL.iter().all(|build| place.start >= build.length(chrom)) {
            return Err(row.fault("the gene has no length, or starts past its chromosome's end; correct it"));
        }
        let name = name.map_or_else(|| format!("chr{chrom}:{}-{}", place.start, place.end), str::to_owned);
        let index = *known.entry((name.clone(), chrom)).or_insert(genes.len());
        match genes.get_mut(index) {
            Some((_, whole)) => (whole.start, whole.end) = (whole.start.min(place.start), whole.end.max(place.end)),
            None => genes.push((name, place)),
        }
        within_limit(genes.len())?;
    }
    let is_usual_target = genes.len() <= Gene::shipped().len() / 5;
    // A gene that lies only on another contig keeps its row, as not measured.
    genes.iter().for_each(|(name, _)| _ = elsewhere.remove(name));
    let unplaced = elsewhere.into_iter().map(|name| (name, None));
    let all = genes.into_iter().map(|(name, place)| (name, Some(place))).chain(unplaced);
    Ok(all.map(|(name, place)| Gene { name, places: [place; 2], is_usual_target }).collect())
}

fn column_of_names(mut table: Table) -> Result<Vec<String>, Fault> {
    let (column, mut names) = (table.require(NAME)?, Vec::new());
    while let Some(row) = table.next_row()? {
        names.extend(Some(row.text(column)?.to_owned()).filter(|name| !name.is_empty()));
        within_limit(names.len())?;
    }
    Ok(names)
}

fn words(mut lines: Lines) -> Result<Vec<String>, Fault> {
    let mut names = Vec::new();
    while let Some(line) = lines.next()? {
        let text = String::from_utf8_lossy(line);
        let listed =
            text.split('#').next().unwrap_or_default().split(|c: char| c.is_whitespace() || ",;|\"".contains(c));
        names.extend(listed.filter(|name| !name.is_empty()).map(str::to_owned));
        within_limit(names.len())?;
    }
    Ok(names)
}

fn named(mut names: Vec<String>) -> Result<Vec<Gene>, Fault> {
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.to_ascii_uppercase()));
    let find = |name: &String| Gene::shipped().iter().find(|gene| gene.name.eq_ignore_ascii_case(name)).cloned();
    let unknown: Vec<_> =
        names.iter().filter(|name| find(name).is_none()).take(10).map(|name| quoted(name.as_bytes())).collect();
    if unknown.is_empty() {
        return Ok(names.iter().filter_map(find).collect());
    }
    let unknown = unknown.join(", ");
    Err(Fault::Layout(format!(
        "no built-in gene is named {unknown}; use HGNC's symbols, or give a BED file with their places"
    )))
}
