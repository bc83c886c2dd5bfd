//! What the tests of the binary share.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// The README's sample: a simulated 8% tumour.
pub const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plasma.wig");

/// The binary, with a subcommand.
pub fn ctfrac(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ctfrac"));
    command.arg(subcommand);
    command
}

/// A file of the public data beside the checkout. Its test must be ignored unless `cfg(shared_data)`.
pub fn real_data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(path)
}

/// One row of a TSV.
#[derive(Debug)]
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap()
    }
}

/// The rows of a TSV with a header.
pub fn rows(tsv: &[u8]) -> Vec<Row> {
    csv::ReaderBuilder::new().delimiter(b'\t').from_reader(tsv).deserialize().map(|row| Row(row.unwrap())).collect()
}

/// The rows of a successful `ctfrac estimate`.
pub fn estimate<S: AsRef<std::ffi::OsStr>>(args: impl IntoIterator<Item = S>) -> Vec<Row> {
    rows(&ctfrac("estimate").args(["--format", "tsv"]).args(args).assert().success().get_output().stdout)
}

/// The folder that `estimate --out` wrote.
pub struct Output(pub TempDir);

impl Output {
    pub fn of<S: AsRef<std::ffi::OsStr>>(args: impl IntoIterator<Item = S>) -> Output {
        let folder = tempfile::tempdir().unwrap();
        ctfrac("estimate").arg("--out").arg(folder.path()).args(args).assert().success();
        Output(folder)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        rows(self.text(name).as_bytes())
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
