//! Files that other tools wrote, from `../shared`.

use std::path::PathBuf;

use super::*;

fn real(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/formats").join(name)
}

/// Cargo does not notice data that arrives after a build.
#[test]
fn the_tests_on_public_data_are_ignored_only_without_it() {
    assert_eq!(real("").exists(), cfg!(shared_data), "../shared/data is new or incomplete: run `touch build.rs`");
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn whole_genomes_are_read_with_no_options() {
    let files = [
        ("counts/LGSA.wig", 1_000_000, Unit::Count),
        ("log2/LGSA.correctedDepth.txt", 1_000_000, Unit::Log2Ratio),
        ("log2/qdnaseq_shallowhrd.txt.gz", 500_000, Unit::Log2Ratio),
        ("ichorcna_output/MBC_315.cna.seg", 1_000_000, Unit::Log2Ratio),
        ("reads/ovarian_0.1x.hg19.frags.tsv.gz", 500_000, Unit::Count),
    ];
    for (name, bin_size, unit) in files {
        let coverage = read(&real(name), &ReadOptions::default()).unwrap().coverage;
        assert_eq!((Some(coverage.grid), coverage.unit), (Grid::new(Build::Hg19, bin_size), unit), "{name}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn small_files_parse_and_are_refused_as_too_little() {
    let names = "counts/gatk_chr20.counts.tsv counts/shallow.regions.bed.gz counts/tumour.wig log2/amplicon.cnr \
                 reads/12.3444.b37.bam reads/12.3444.b37.frag.bed.gz reads/12.3444.b37.frag.gz reads/ex.plasma.bam";
    for path in names.split(' ').map(real) {
        let error = read(&path, &ReadOptions::default()).unwrap_err();
        assert!(matches!(error.fault, Fault::TooFewReads { .. } | Fault::TooLittleGenome { .. }), "{error}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared/data")]
fn the_specifications_cram_files_hold_what_its_bam_does() {
    let stats = |name| read_any_depth(&real(name), &ReadOptions::default()).unwrap().reads.unwrap();
    let expected = stats("spec/level-9.bam");
    assert_eq!(expected.records, 20_000);
    assert_eq!([stats("spec/level-4.v3.0.cram"), stats("spec/level-4.v3.1.cram")], [expected.clone(), expected]);
}
