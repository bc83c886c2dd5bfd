//! The table of reference values: a row per sample, and a column per method.

use std::collections::HashMap;
use std::path::Path;

use crate::input::table::{Row, Table};
use crate::input::{FILE_COLUMN, Fault, InputError, SAMPLE_COLUMN, sample_name};
use crate::validate::{MAX_CASES, some_of};

const ALLELE_FRACTION: &[&str] = &["maf", "vaf", "af", "allele_fraction", "mutant_allele_fraction"];
const FRACTION: &[&str] =
    &["reference", "truth", "true_fraction", "known_fraction", "fraction", "tumor_fraction", "tumour_fraction"];

/// Other measurements of the samples, as shares.
#[derive(Clone, Debug, PartialEq)]
pub struct References {
    /// The columns' names as written: the reference, then the other methods.
    pub columns: Vec<String>,
    /// Whether the table names each sample's file, and so serves as a sample sheet.
    pub lists_files: bool,
    pub(super) is_allele_fraction: bool,
    /// A value per column, NaN where missing, for each sample that has a reference value.
    pub(super) values: HashMap<String, Vec<f64>>,
}

impl References {
    /// Reads the column `against`, or else the only one that could be meant, and the columns `methods`.
    pub fn read(path: &Path, against: Option<&str>, methods: &[String]) -> Result<References, InputError> {
        read(path, against, methods).map_err(|fault| fault.in_file(path))
    }

    /// Whether the sample has a reference value.
    pub fn has(&self, sample: &str) -> bool {
        self.values.contains_key(sample)
    }
}

fn read(path: &Path, against: Option<&str>, methods: &[String]) -> Result<References, Fault> {
    let mut table = Table::open(path, &[&[SAMPLE_COLUMN, FILE_COLUMN].concat()])?;
    let (sample, file) = (table.column(SAMPLE_COLUMN)?, table.column(FILE_COLUMN)?);
    let methods = methods.iter().map(|name| named(&table, name)).collect::<Result<Vec<_>, _>>()?;
    let reference = match against {
        Some(name) => named(&table, name)?,
        None => {
            only_candidate(&table, &[sample, file].into_iter().flatten().chain(methods.clone()).collect::<Vec<_>>())?
        }
    };
    let is_allele_fraction = ALLELE_FRACTION.iter().any(|name| table.column(&[name]).ok().flatten() == Some(reference));
    let places = [vec![reference], methods].concat();
    let columns: Vec<String> = places.iter().map(|&place| table.names()[place].clone()).collect();
    let mut values = HashMap::new();
    while let Some(row) = table.next_row()? {
        if row.is_missing(reference) {
            continue;
        }
        let given = |column: Option<usize>| column.filter(|&column| !row.is_missing(column));
        let name = match (given(sample), given(file)) {
            (Some(sample), _) => row.text(sample)?.to_owned(),
            (_, Some(file)) => sample_name(row.text(file)?.as_ref()),
            _ => return Err(row.fault("the row names no sample; fill it in, or remove it")),
        };
        let shares = places.iter().zip(&columns).map(|(&place, header)| share(row, place, header));
        if values.contains_key(&name) {
            return Err(row.fault(format!("the sample {name:?} has an earlier row; keep one value per sample")));
        } else if values.len() == MAX_CASES {
            return Err(Fault::Limit { limit: MAX_CASES, what: "samples; divide the table" });
        }
        values.insert(name, shares.collect::<Result<_, _>>()?);
    }
    if values.is_empty() {
        return Err(Fault::Layout(format!("no row has a value in the column {:?}", columns[0])));
    }
    Ok(References { columns, lists_files: file.is_some(), is_allele_fraction, values })
}

fn named(table: &Table, name: &str) -> Result<usize, Fault> {
    let missing =
        || format!("no column is named {name:?}; it has {}", some_of(table.names().iter().map(String::as_str)));
    table.column(&[name])?.ok_or_else(|| Fault::Layout(missing()))
}

/// The reference column when the user names none. Among the columns not `taken`, it is the only one with a usual name
/// for a reference, or else the only one there is.
fn only_candidate(table: &Table, taken: &[usize]) -> Result<usize, Fault> {
    let names = table.names();
    let free: Vec<usize> = (0..names.len()).filter(|at| !taken.contains(at) && !names[*at].is_empty()).collect();
    let usual = FRACTION.iter().chain(ALLELE_FRACTION).map(|name| table.column(&[name]));
    let usual: Vec<usize> =
        usual.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().filter(|at| free.contains(at)).collect();
    match if usual.is_empty() { &free[..] } else { &usual[..] } {
        [] => Err(Fault::Layout("there is no column of reference values; add one".into())),
        &[only] => Ok(only),
        several => {
            let several = some_of(several.iter().map(|&at| names[at].as_str()));
            Err(Fault::Layout(format!("cannot tell which column is the reference; give --against one of: {several}")))
        }
    }
}

/// A share, or a percentage where the cell or its `header` says so.
fn share(row: &Row, column: usize, header: &str) -> Result<f64, Fault> {
    let with_sign = row.text(column)?.strip_suffix('%').and_then(|text| text.trim().replace(',', ".").parse().ok());
    let in_percent = with_sign.is_some() || header.contains('%') || header.to_lowercase().contains("percent");
    let number: f64 = with_sign.map_or_else(|| row.number(column), Ok)?;
    match if in_percent { number / 100.0 } else { number } {
        share if share.is_nan() || (0.0..=1.0).contains(&share) => Ok(share),
        _ if in_percent => Err(row.fault(format!("{number} in {header:?} is not 0 to 100%; correct it"))),
        _ => {
            Err(row.fault(format!("{number} in {header:?} is not 0 to 1; for percentages, add % to the column's name")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, against: Option<&str>) -> Result<References, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("truth.csv");
        std::fs::write(&path, text).unwrap();
        References::read(&path, against, &[]).map_err(|error| error.to_string())
    }

    #[test]
    fn tables_as_people_save_them_give_the_same_shares() {
        let clean = parse("sample\tvaf\na\t0.125\nb\t0.005\n", None).unwrap();
        assert_eq!((clean.values["a"][0], clean.values["b"][0], clean.is_allele_fraction), (0.125, 0.005, true));
        for text in [
            "My cohort\r\n\r\nSample ID;Age;VAF (%)\r\na;61;12,5\r\n;;\r\nb;70;0,5\r\nc;55;NA\r\n",
            "id,ddPCR\na,12.5%\nb,0.5 %\nc,\n",
            "file,maf,day\ndata/a.wig,0.125,1\ndata/b.bam,5e-3,2\n",
        ] {
            assert_eq!(parse(text, None).unwrap().values, clean.values, "{text}");
        }
    }

    #[test]
    fn tables_that_would_mislead_are_refused_by_name() {
        for (text, against, cause) in [
            ("sample,vaf\na,0.5\nb,12.5\n", None, "line 3: 12.5 in \"vaf\" is not 0 to 1"),
            ("sample,vaf\na,-3%\n", None, "not 0 to 100%"),
            ("sample,vaf\na,<0.1\n", None, "not a number"),
            ("sample,vaf\na,0.1\na,0.2\n", None, "earlier row"),
            ("sample,vaf\n,0.1\n", None, "names no sample"),
            ("sample,vaf\na,NA\n", None, "no row has a value"),
            ("sample,vaf,truth\na,0.1,0.2\n", None, "--against one of: truth, vaf"),
            ("sample,vaf\na,0.1\n", Some("maf"), "no column is named \"maf\""),
            ("sample\na\n", None, "no column of reference values"),
        ] {
            let message = parse(text, against).unwrap_err();
            assert!(message.contains("truth.csv") && message.contains(cause), "{message}");
        }
    }
}
