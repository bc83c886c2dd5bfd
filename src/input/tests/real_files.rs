//! Files that other tools wrote, from `../shared` if it is there.

use std::path::PathBuf;

use super::*;

fn real(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/formats").join(name);
    if !path.exists() {
        println!("skipped: {} is not there", path.display());
    }
    path.exists().then_some(path)
}

#[test]
fn whole_genomes_are_read_with_no_options() {
    let files = [
        ("counts/LGSA.wig", 1_000_000, Unit::Count),
        ("log2/LGSA.correctedDepth.txt", 1_000_000, Unit::Log2Ratio),
        ("log2/qdnaseq_shallowhrd.txt.gz", 500_000, Unit::Log2Ratio),
        ("ichorcna_output/MBC_315.cna.seg", 1_000_000, Unit::Log2Ratio),
        ("reads/ovarian_0.1x.hg19.frags.tsv.gz", 500_000, Unit::Count),
    ];
    for (name, bin_size, unit) in files {
        let Some(path) = real(name) else { return };
        let coverage = read(&path, &ReadOptions::default()).unwrap().coverage;
        assert_eq!((Some(coverage.grid), coverage.unit), (Grid::new(Build::Hg19, bin_size), unit), "{name}");
    }
}

#[test]
fn small_files_parse_and_are_refused_as_too_little() {
    let names = "counts/gatk_chr20.counts.tsv counts/shallow.regions.bed.gz counts/tumour.wig log2/amplicon.cnr \
                 reads/12.3444.b37.bam reads/12.3444.b37.frag.bed.gz reads/12.3444.b37.frag.gz reads/ex.plasma.bam";
    for path in names.split(' ').map_while(real) {
        let error = read(&path, &ReadOptions::default()).unwrap_err();
        assert!(matches!(error.fault, Fault::TooFewReads { .. } | Fault::TooLittleGenome { .. }), "{error}");
    }
}

#[test]
fn the_specifications_cram_files_hold_what_its_bam_does() {
    let stats = |name| Some(read_any_depth(&real(name)?, &ReadOptions::default()).unwrap().reads.unwrap());
    let Some(expected) = stats("spec/level-9.bam") else { return };
    assert_eq!(expected.records, 20_000);
    assert_eq!(
        [stats("spec/level-4.v3.0.cram").unwrap(), stats("spec/level-4.v3.1.cram").unwrap()],
        [expected.clone(), expected]
    );
}
