//! Folders and sample sheets.

use std::fs;

use super::*;

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn a_folder_gives_its_samples_in_order_and_keeps_damaged_ones() {
    let folder = folder(&[
        ("b.bam", ""),
        ("b.bam.bai", ""),
        ("a.wig", ""),
        ("c.tsv", "sample\tchrom\tstart\tend\tcount\n"),
        ("d.tsv", "<html>"),
        ("e.txt", "Counts for this sample\n1\t0\t500000\t7\n"),
        ("._a.wig", ""),
        ("README.md", ""),
        ("index.tsv", "file\tlab\n"),
        ("results.tsv", "sample\ttumor_fraction\n"),
    ]);
    let sources = gather(&[folder.path().into(), "absent.wig".into()], None).unwrap();
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    assert_eq!(names, ["a", "b", "c", "d", "e", "absent"]);
    assert_eq!(
        sources[5].read(&ReadOptions::default()).unwrap_err().to_string(),
        "absent.wig: no such file; check the path"
    );
}

#[test]
fn a_folder_gives_each_of_ichorcnas_samples_once() {
    let names = ["a.cna.seg", "a.correctedDepth.txt", "a.wig", "b.cna.seg", "b.correctedDepth.txt", "c.cna.seg"];
    let folder = folder(&names.map(|name| (name, "")));
    let paths: Vec<_> = gather(&[folder.path().into()], None).unwrap().into_iter().map(|source| source.path).collect();
    assert_eq!(paths, ["a.wig", "b.correctedDepth.txt", "c.cna.seg"].map(|name| folder.path().join(name)));
}

#[test]
fn a_sheet_gives_names_patients_and_days() {
    let sheet = "Sample file list\nSample ID;Path;Patient;Collection date\n007;a b.wig;P1;01.03.2024\n;c.wig;P1;28.02.2024\n\
                 x;d.wig;P2;\n";
    let folder = folder(&[("a b.wig", ""), ("c.wig", ""), ("d.wig", ""), ("sheet.csv", sheet)]);
    let sources = gather_series(&[], Some(&folder.path().join("sheet.csv")), &Default::default()).unwrap();
    let first = Source {
        sex: None,
        order: None,
        normal: None,
        choice: Default::default(),
        name: "007".into(),
        path: folder.path().join("a b.wig"),
        patient: Some("P1".into()),
        day: Some(2.0),
        date: Some("2024-03-01".into()),
    };
    assert_eq!(sources[0], first);
    assert_eq!((sources[1].name.as_str(), sources[1].day, sources[2].day), ("c", Some(0.0), None));
}

#[test]
fn all_faults_are_reported_together() {
    let sheet = "file,day,date\ngone.wig,1,\na.wig,soon,\na.bam,3,01/02/2024\n";
    let folder = folder(&[("a.wig", ""), ("a.bam", ""), ("sheet.csv", sheet)]);
    let message =
        gather_series(&[folder.path().join("a.wig")], Some(&folder.path().join("sheet.csv")), &Default::default())
            .unwrap_err()
            .to_string();
    let expected = ["line 2: no file at", "line 3: 'soon'", "line 4: '01/02/2024' could have", "same sample name, 'a'"];
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    assert!(message.lines().zip(expected).all(|(line, part)| line.contains(part)), "{message}");
}
