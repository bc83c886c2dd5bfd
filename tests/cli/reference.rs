//! What is generated from the command's definition: shell completions and `docs/commands.md`.

use crate::support::ctfrac;

fn printed(first: &str, rest: &[&str]) -> String {
    let run = ctfrac(first).args(rest).env("COLUMNS", "110").assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

#[test]
fn each_shells_completions_know_the_subcommands_and_their_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = printed("completions", &[shell]);
        assert!(script.contains("fit-noise") && script.contains("min-mapq"), "{shell}");
    }
}
