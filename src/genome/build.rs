//! Reference builds and their chromosome lengths.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Chrom;

/// A human reference build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Build {
    /// hg19, GRCh37 and b37.
    Hg19,
    /// hg38 and GRCh38.
    Hg38,
}

const HG19_LENGTHS: [u32; Chrom::COUNT] = [
    249_250_621,
    243_199_373,
    198_022_430,
    191_154_276,
    180_915_260,
    171_115_067,
    159_138_663,
    146_364_022,
    141_213_431,
    135_534_747,
    135_006_516,
    133_851_895,
    115_169_878,
    107_349_540,
    102_531_392,
    90_354_753,
    81_195_210,
    78_077_248,
    59_128_983,
    63_025_520,
    48_129_895,
    51_304_566,
    155_270_560,
    59_373_566,
];

const HG38_LENGTHS: [u32; Chrom::COUNT] = [
    248_956_422,
    242_193_529,
    198_295_559,
    190_214_555,
    181_538_259,
    170_805_979,
    159_345_973,
    145_138_636,
    138_394_717,
    133_797_422,
    135_086_622,
    133_275_309,
    114_364_328,
    107_043_718,
    101_991_189,
    90_338_345,
    83_257_441,
    80_373_285,
    58_617_616,
    64_444_167,
    46_709_983,
    50_818_468,
    156_040_895,
    57_227_415,
];

impl Build {
    /// Every supported build.
    pub const ALL: [Build; 2] = [Build::Hg19, Build::Hg38];

    /// The length of `chrom` in bases.
    pub fn length(self, chrom: Chrom) -> u32 {
        match self {
            Build::Hg19 => HG19_LENGTHS[chrom.index()],
            Build::Hg38 => HG38_LENGTHS[chrom.index()],
        }
    }

    /// What precedes a chromosome's name in the build's usual references, ichorCNA's among them.
    pub(crate) fn contig_prefix(self) -> &'static str {
        if self == Build::Hg38 { "chr" } else { "" }
    }

    /// The build that this one is not.
    pub fn other(self) -> Build {
        match self {
            Build::Hg19 => Build::Hg38,
            Build::Hg38 => Build::Hg19,
        }
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Build::Hg19 => "hg19",
            Build::Hg38 => "hg38",
        })
    }
}

impl FromStr for Build {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "hg19" | "grch37" | "b37" => Ok(Build::Hg19),
            "hg38" | "grch38" => Ok(Build::Hg38),
            _ => Err(format!("unknown genome build '{name}': use hg19 or hg38")),
        }
    }
}
