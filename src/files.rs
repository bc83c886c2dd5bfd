//! Writing files so that a kill or a full disk never leaves half of one.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A file could not be written. Whatever was at its path is still there.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    /// The file.
    pub path: PathBuf,
    /// What the system reported.
    pub cause: io::Error,
}

/// Refuses an `output` that is one of the `inputs`, under any name or through a link.
pub fn refuse_to_replace<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), WriteError> {
    let Ok(own) = output.canonicalize() else { return Ok(()) };
    let Some(input) = inputs.into_iter().find(|input| input.canonicalize().is_ok_and(|input| input == own)) else {
        return Ok(());
    };
    let cause = io::Error::other(format!("it would replace the input {}; choose another output", input.display()));
    Err(WriteError { path: output.to_owned(), cause })
}

/// Lets `write` fill a temporary file beside `path`, then renames it into place. A pipe or a device is written to
/// directly, since renaming would replace it.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), WriteError> {
    let attempt = || {
        if path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
            let mut out = BufWriter::new(std::fs::OpenOptions::new().write(true).open(path)?);
            return write(&mut out).and_then(|()| out.flush());
        }
        let mut builder = tempfile::Builder::new();
        // Temporary files are private by default; outputs follow the umask like any other file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let file = builder.prefix(".ctfrac-").tempfile_in(folder.unwrap_or(Path::new(".")))?;
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered)?;
        buffered.into_inner()?.persist(path)?;
        Ok(())
    };
    attempt().map_err(|cause| WriteError { path: path.to_owned(), cause })
}

/// Removes a file that an earlier run left, which would contradict the new ones.
pub fn remove_if_there(path: &Path) -> Result<(), WriteError> {
    if path.is_file() {
        std::fs::remove_file(path).map_err(|cause| WriteError { path: path.to_owned(), cause })
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result.tsv");
        write_atomically(&path, |out| out.write_all(b"old")).unwrap();
        let failed = write_atomically(&path, |out| {
            out.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("result.tsv"));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
