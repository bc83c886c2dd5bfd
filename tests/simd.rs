//! The binary gives the same answers with AVX-512, with AVX2 and with neither.
//!
//! Each hot loop is compiled three times, and the processor picks one version. To reach the others, QEMU emulates older
//! processors.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{fs, iter};

use assert_cmd::assert::OutputAssertExt;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use tempfile::TempDir;

const QEMU: &str = "qemu-x86_64";
const SAMPLES: [(&str, &str, &str); 3] = [("blank", "0", "500kb"), ("low", "0.08", "1Mb"), ("high", "0.4", "500kb")];

#[derive(Clone, Copy)]
enum Processor {
    Native,
    Avx2,
    /// No AVX and no fused multiply-add: the code as it is written.
    Plain,
}

impl Processor {
    fn ctfrac(self, folder: &Path, args: &str) {
        let emulator: &[&str] = match self {
            Processor::Native => &[],
            Processor::Avx2 => &[QEMU, "-cpu", "Haswell,check=off"],
            Processor::Plain => &[QEMU, "-cpu", "Nehalem"],
        };
        let mut words = emulator.iter().copied().chain([env!("CARGO_BIN_EXE_ctfrac")]).chain(args.split(' '));
        Command::new(words.next().unwrap()).args(words).current_dir(folder).assert().success();
    }

    /// A folder with simulated samples in `wigs`, and their estimates in `results`.
    fn simulate_and_estimate(self) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("small.toml"), "tumors = { histories = 20, cells = 20 }").unwrap();
        for (seed, (name, fraction, bins)) in SAMPLES.into_iter().enumerate() {
            let sample = format!("--name {name} --fraction {fraction} --bin-size {bins} --seed {seed}");
            self.ctfrac(folder.path(), &format!("simulate --recipe small.toml --depth 0.5 -o wigs {sample}"));
        }
        self.ctfrac(folder.path(), "estimate wigs -o results");
        folder
    }
}

fn read_each(folders: &[TempDir; 2], file: &str) -> [String; 2] {
    folders.each_ref().map(|folder| fs::read_to_string(folder.path().join(file)).unwrap())
}

fn avx512_gives_the_bytes_of_avx2() {
    let folders = [Processor::Native, Processor::Avx2].map(Processor::simulate_and_estimate);
    for (name, ..) in SAMPLES {
        for file in [format!("wigs/{name}.wig"), format!("results/{name}.json"), format!("results/{name}.bins.tsv")] {
            let [avx512, avx2] = read_each(&folders, &file);
            assert!(avx512 == avx2, "{file} differs");
        }
    }
}

/// Fused multiply-adds round once where plain code rounds twice, so the last digits differ.
fn avx2_agrees_with_plain_code() {
    let folders = [Processor::Avx2, Processor::Plain].map(Processor::simulate_and_estimate);
    for (name, ..) in SAMPLES {
        let [avx2, plain] = read_each(&folders, &format!("wigs/{name}.wig"));
        let is_near = |(a, b): (&str, &str)| a == b || a.parse::<u32>().unwrap().abs_diff(b.parse().unwrap()) == 1;
        assert!(avx2.lines().count() == plain.lines().count() && iter::zip(avx2.lines(), plain.lines()).all(is_near));
        let [avx2, plain] = read_each(&folders, &format!("results/{name}.json"));
        assert_near(&serde_json::from_str(&avx2).unwrap(), &serde_json::from_str(&plain).unwrap(), name);
    }
}

/// Asserts one shape and one text, and numbers within a thousandth.
fn assert_near(found: &Value, expected: &Value, path: &str) {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) if found.keys().eq(expected.keys()) => {
            found.iter().for_each(|(key, value)| assert_near(value, &expected[key], &format!("{path}.{key}")));
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            iter::zip(found, expected).for_each(|(found, expected)| assert_near(found, expected, path));
        }
        (Value::Number(found), Value::Number(expected)) if found.is_f64() => {
            let [found, expected] = [found, expected].map(|number| number.as_f64().unwrap());
            assert!((found - expected).abs() <= 1e-3 * expected.abs().max(1.0), "{path}: {found} against {expected}");
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

fn main() -> ExitCode {
    #[cfg(target_arch = "x86_64")]
    let has_avx512 = is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx512 = false;
    let can_emulate = cfg!(target_arch = "x86_64") && Command::new(QEMU).arg("--version").output().is_ok();
    let trial = |name: &str, test: fn(), can_run: bool| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(!can_run)
    };
    let trials = vec![
        trial("avx512_gives_the_bytes_of_avx2", avx512_gives_the_bytes_of_avx2, can_emulate && has_avx512),
        trial("avx2_agrees_with_plain_code", avx2_agrees_with_plain_code, can_emulate),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
