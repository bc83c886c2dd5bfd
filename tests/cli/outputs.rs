//! No command loses a file by writing over it.

use std::fs;

use crate::support::{EXAMPLE, ctfrac};

#[cfg(unix)]
#[test]
fn an_output_never_replaces_an_input_even_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lab")).unwrap();
    for name in ["lab/a.wig", "lab/b.wig", "lab/c.wig"] {
        fs::copy(EXAMPLE, folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("r.toml"), "noise_models = ['lab/a.wig']").unwrap();
    std::os::unix::fs::symlink("lab", folder.path().join("link")).unwrap();
    for line in [
        "panel lab -o link/a.wig",
        "fit-noise lab -o lab/a.wig",
        "count link/a.wig -o lab/a.wig",
        "train r.toml -o r.toml",
        "train r.toml -o link/a.wig",
    ] {
        let (command, args) = line.split_once(' ').unwrap();
        let run = ctfrac(command).current_dir(&folder).args(args.split(' ')).assert().code(1);
        assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("would replace the input"), "{line}");
    }
    let slip = ["-o", "lab/a.wig", "lab/b.wig", "lab/c.wig", EXAMPLE];
    let run = ctfrac("panel").current_dir(&folder).args(slip).assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("a file that ctfrac did not store"));
    assert_eq!(fs::read(folder.path().join("lab/a.wig")).unwrap(), fs::read(EXAMPLE).unwrap());
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_written_into() {
    use std::os::unix::fs::FileTypeExt;

    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || fs::read_to_string(pipe).unwrap()
    });
    let reads = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reads/cases.bam");
    ctfrac("count").args([reads, "--bin-size", "10kb", "--threads", "100000", "-o"]).arg(&pipe).assert().success();
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
    assert!(reader.join().unwrap().contains("step=10000 span=10000\n"));
}
