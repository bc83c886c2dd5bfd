//! `ctfrac count`.

use std::fs;

use crate::support::ctfrac;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reads/cases");

/// The exit code, standard output and standard error of `ctfrac count` with `args` and `input`.
fn count(args: &[&str], input: &[u8]) -> (i32, String, String) {
    let output = ctfrac("count").args(args).write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn every_alignment_format_gives_one_wig_from_a_file_or_a_pipe() {
    let expected = count(&[&format!("{CASES}.sam")], b"");
    let (code, wig, report) = &expected;
    assert_eq!(*code, 0, "{report}");
    assert!(wig.starts_with("fixedStep chrom=chr1 start=1 step=500000 span=500000\n3\n0\n1\n1\n0\n"));
    // The header has chromosomes 1, 2 and X.
    assert_eq!(wig.lines().count(), 3 + 498 + 485 + 313);
    assert!(report.contains("6 counted") && report.contains("2 left out: duplicate"), "{report}");
    for suffix in ["bam", "3.0.cram", "3.1.cram"] {
        let path = format!("{CASES}.{suffix}");
        assert_eq!(count(&[&path, "--reference", "unused.fa"], b""), expected, "{suffix}");
        assert_eq!(count(&["-"], &fs::read(path).unwrap()), expected, "{suffix}");
    }
}

#[test]
fn options_set_the_bins_and_the_fragments() {
    let bam = format!("{CASES}.bam");
    let (_, wig, _) = count(&[&bam, "--bin-size", "1Mb", "--min-mapq", "0"], b"");
    assert!(wig.starts_with("fixedStep chrom=chr1 start=1 step=1000000 span=1000000\n4\n2\n0\n"));
    let (_, _, report) = count(&[&bam, "--fragment-length", "90-150"], b"");
    assert!(report.contains("2 counted") && report.contains("fragments of 90-150 bp"), "{report}");
    assert_eq!(count(&[&bam, "--bin-size", "15kb"], b"").0, 2);
    assert_eq!(count(&[&bam, "--fragment-length", "150-90"], b"").0, 2);
}

#[test]
fn a_refusal_names_the_file_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [bam, wig] = ["cut.bam", "cut.wig"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let whole = fs::read(format!("{CASES}.bam")).unwrap();
    fs::write(&bam, &whole[..whole.len() - 28]).unwrap();
    let (code, _, message) = count(&[&bam, "-o", &wig], b"");
    assert!(code == 1 && message.contains("cut.bam: the file is truncated"), "{message}");
    assert!(!fs::exists(&wig).unwrap());

    fs::write(&bam, &whole).unwrap();
    assert_eq!(count(&[&bam, "-o", &bam], b"").0, 1);
    assert_eq!(count(&[&bam, "-o", &wig], b"").0, 0);
    assert!(count(&[&wig], b"").2.contains("bins, not reads"));
}
