//! What must hold of any input.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

use super::alignments::{BAM, CRAMS, inflated_bam, summary};
use super::*;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

/// Parsing may refuse `bytes`, but what it accepts is a whole grid of values that the unit can have.
fn assert_sound(bytes: &[u8]) {
    match parse_with(bytes, &ReadOptions { genome: Some(Build::Hg38), ..ReadOptions::default() }) {
        Ok((Coverage { grid, unit, values }, _)) => {
            assert_eq!(values.len(), grid.bin_count());
            assert!(!values.iter().any(|&value| value.is_infinite() || (value < 0.0 && unit != Unit::Log2Ratio)));
        }
        Err(fault) => assert!(!fault.to_string().contains(char::is_control), "{fault}"),
    }
}

const WORDS: [&str; 24] = [
    "chr1",
    "2",
    "X",
    "chrM",
    "0",
    "1",
    "500000",
    "1000001",
    "2147483647",
    "4294967295",
    "-1",
    "0.5",
    "1e38",
    "-inf",
    "NA",
    "",
    "+",
    "\"",
    "1,234",
    "step=0",
    "start=2147483647",
    "span=2147483647",
    "fixedStep chrom=1 start=1 step=5000000",
    "\u{1b}",
];

const OPENINGS: [&str; 7] = [
    "",
    "chrom\tstart\tend\tcount\n",
    "chrom\tstart\tlog2\n",
    "chrom\tstart\tend\tratio\n",
    "fixedStep chrom=1 start=1 step=2147483647\n",
    "variableStep chrom=1\n",
    "@SQ\tSN:chr1\tLN:248956422\n",
];

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn how_a_table_is_saved_does_not_change_it(
        separator in prop::sample::select(&["\t", ",", ";", " ", "   ", ", "]),
        ending in prop::sample::select(&["\n", "\r\n", "\r", "\n\n"]),
        title in prop::sample::select(&["", "\u{FEFF}", "Run 7, chrom counts", "# made by hand"]),
        (quoted, one_based, zipped) in any::<(bool, bool, bool)>(),
        order in Just([0, 1, 2, 3]).prop_shuffle(),
        seed: u64,
    ) {
        let mut bins = genome(Build::Hg38, 2_000_000);
        let expected = coverage(wig(&bins));
        bins.shuffle(&mut crate::random::stream(seed, 0));
        let quote = if quoted && separator != ", " { "\"" } else { "" };
        let row = |cells: [String; 4]| order.map(|at| format!("{quote}{}{quote}", cells[at])).join(separator) + ending;
        let mut file = format!("{title}{ending}") + &row(["Chr", "START", "End", "Reads"].map(String::from));
        for (bin, count) in bins {
            let start = bin.start + u32::from(one_based);
            file += &row([bin.chrom.to_string(), start.to_string(), bin.end.to_string(), count.to_string()]);
        }
        prop_assert_eq!(coverage(if zipped { gzip(file) } else { file.into_bytes() }), expected);
    }

    #[test]
    fn a_cut_wig_never_gives_part_of_a_chromosome(cut: Index) {
        let wig = wig(&genome(Build::Hg19, 1_000_000));
        if let Ok(found) = read_as(&wig[..cut.index(wig.len())], None) {
            for chrom in Chrom::all() {
                let given = found.grid.range(chrom).filter(|&bin| found.has_data(bin)).count();
                prop_assert!(given == 0 || given == found.grid.range(chrom).len());
            }
        }
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn any_text_is_refused_or_sound(
        opening in prop::sample::select(&OPENINGS),
        rows in prop::collection::vec(prop::collection::vec(prop::sample::select(&WORDS), 1..6), 0..4),
        bins in prop::collection::vec((prop::sample::select(&WORDS[4..10]), prop::sample::select(&WORDS[4..16])), 0..4),
    ) {
        let bins: String = bins.iter().map(|(end, value)| format!("1\t1\t{end}\t{value}\n")).collect();
        let rows: String = rows.iter().map(|cells| cells.join("\t") + "\n").collect();
        assert_sound(format!("{opening}{bins}{rows}").as_bytes());
    }

    #[test]
    fn damage_to_an_alignment_file_is_refused_or_changes_nothing(
        file in prop::sample::select(&[BAM, CRAMS[0], CRAMS[1]]),
        place: Index,
        bits in 1..=u8::MAX,
    ) {
        let mut damaged = file.to_vec();
        damaged[place.index(file.len())] ^= bits;
        if let Ok(found) = summary(damaged, &ReadOptions::default()) {
            prop_assert_eq!(found, summary(file, &ReadOptions::default()).unwrap());
        }
    }

    #[test]
    fn any_bam_records_are_refused_or_sound(edits in prop::collection::vec(any::<(Index, u8)>(), 1..6)) {
        let mut plain = inflated_bam();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut plain) = *byte);
        assert_sound(&bgzip(&plain, 60_000));
    }
}
