//! What is generated from the command's definition: shell completions and `docs/commands.md`.

use crate::support::ctfrac;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test --release --test cli reference";

fn printed(first: &str, rest: &[&str]) -> String {
    let run = ctfrac(first).args(rest).env("COLUMNS", "110").assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

/// The section of the command at `path`, then those of its subcommands.
fn sections(path: &[&str]) -> String {
    let words = [path, &["--help"]].concat();
    let help = printed(words[0], &words[1..]);
    let text = help.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    // A wrapped description is indented further, and so gives an empty name.
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below =
        names.filter(|&name| !name.is_empty() && name != "help").map(|name| sections(&[path, &[name]].concat()));
    let title = [&["ctfrac"], path].concat().join(" ");
    format!("\n## {title}\n\n```text\n{text}\n```\n{}", below.collect::<String>())
}

#[test]
fn the_command_reference_is_the_help_text() {
    let page = format!(
        "# Commands\n\nThis page is each command's `--help`. To regenerate it: `{REGENERATE}`.\n{}",
        sections(&[])
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "docs/commands.md is out of date: run `{REGENERATE}`");
}

#[test]
fn each_shells_completions_know_the_subcommands_and_their_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = printed("completions", &[shell]);
        assert!(script.contains("fit-noise") && script.contains("min-mapq"), "{shell}");
    }
}
