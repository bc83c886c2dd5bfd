//! The container of every stored file: models, noise models, panels and checkpoints.
//!
//! It is a safetensors file of flat arrays, with one metadata entry, `ctfrac`, that holds JSON:
//! the kind of file, its format version, a checksum and its `contents`.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use crate::files::WriteError;
use crate::files::{refuse_to_replace, write_atomically};

const KEY: &str = "ctfrac";
/// The format version that this release writes, of every kind of file.
const VERSION: u32 = 2;
/// What precedes the checksum's digits in the file, where the JSON is itself a string in JSON.
const CHECKSUM_KEY: &[u8] = br#"\"checksum\":\""#;
const NO_CHECKSUM: &str = "00000000";
/// Far above any file that ctfrac writes, so that a BAM given by mistake is not loaded.
const MAX_BYTES: u64 = 512 << 20;

/// A stored file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the {kind} {}: {cause}", path.display())]
pub struct ArchiveError {
    /// What the file should have been.
    pub kind: &'static str,
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

/// A file's contents as JSON.
#[doc(hidden)]
pub type Object = serde_json::Map<String, serde_json::Value>;

/// Something that is saved as an archive.
pub trait Stored: Sized {
    /// The name of the file's kind, as messages give it.
    const KIND: &'static str;
    /// Everything but the arrays.
    #[doc(hidden)]
    type Contents: Serialize + DeserializeOwned;

    /// Upgrades the contents of a file of format version 1, which ctfrac 0.2.0 wrote.
    #[doc(hidden)]
    fn migrate_from_version_1(_contents: &mut Object) {}

    /// Adds the value's arrays to `arrays`, and returns everything else.
    #[doc(hidden)]
    fn pack(&self, arrays: &mut ArrayWriter) -> Self::Contents;

    /// Rebuilds the value, or says what is wrong with its parts.
    #[doc(hidden)]
    fn unpack(contents: Self::Contents, arrays: &ArrayReader) -> Result<Self, String>;

    /// The file's bytes.
    fn to_bytes(&self) -> Vec<u8> {
        let mut arrays = ArrayWriter(Vec::new());
        let header = Header {
            kind: Self::KIND.to_owned(),
            format_version: VERSION,
            checksum: NO_CHECKSUM.to_owned(),
            contents: self.pack(&mut arrays),
        };
        let json = serde_json::to_string(&header).expect("contents are plain data");
        let views = arrays.0.iter().map(|(name, dtype, bytes)| {
            let view = TensorView::new(*dtype, vec![bytes.len() * 8 / dtype.bitsize()], bytes);
            (name, view.expect("the shape is the length"))
        });
        let metadata = HashMap::from([(KEY.to_owned(), json)]);
        let mut bytes = safetensors::serialize(views, Some(metadata)).expect("arrays are valid");
        let (place, digits) = checksum(&bytes).expect("the header has a checksum");
        bytes[place].copy_from_slice(digits.as_bytes());
        bytes
    }

    /// Reads the bytes of a file.
    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        read(bytes, None)
    }

    /// Writes the file atomically.
    fn save(&self, path: &Path) -> Result<(), WriteError> {
        write_atomically(path, |out| out.write_all(&self.to_bytes()))
    }

    /// Reads a file.
    fn load(path: &Path) -> Result<Self, ArchiveError> {
        let attempt = || {
            if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
                return Err(format!("it is over {} MB, so it is not a ctfrac {}", MAX_BYTES >> 20, Self::KIND));
            }
            Self::from_bytes(&std::fs::read(path).map_err(|cause| cause.to_string())?)
        };
        attempt().map_err(|cause| ArchiveError { kind: Self::KIND, path: path.to_owned(), cause })
    }
}

/// Reads the bytes of a file. `weights` are the embedded model's, which `build.rs` has already decoded. With them the
/// checksum is not verified, since the bytes are part of the binary.
pub(crate) fn read<T: Stored>(bytes: &[u8], weights: Option<&'static [f32]>) -> Result<T, String> {
    let foreign = || format!("it is not a ctfrac {}, or it is truncated", T::KIND);
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|_| foreign())?;
    let json = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY)).ok_or_else(foreign)?;
    let mut header: Header<serde_json::Value> = serde_json::from_str(json).map_err(|_| foreign())?;
    if header.kind != T::KIND {
        return Err(format!("it is a {}, not a {}", header.kind, T::KIND));
    }
    let damaged = |cause: String| format!("it is damaged: {cause}");
    match (header.format_version, header.contents.as_object_mut()) {
        (1, Some(contents)) => T::migrate_from_version_1(contents),
        (1, None) => {}
        (VERSION, _) if weights.is_some() || checksum(bytes).is_some_and(|(_, digits)| digits == header.checksum) => {}
        (..=VERSION, _) => return Err(damaged("its checksum does not match; copy it again".to_owned())),
        (later, _) => {
            return Err(format!("its format version is {later}, and this release reads {VERSION}: upgrade ctfrac"));
        }
    }
    let contents = serde_json::from_value(header.contents).map_err(|cause| damaged(cause.to_string()))?;
    let arrays = ArrayReader { tensors: SafeTensors::deserialize(bytes).map_err(|_| foreign())?, weights };
    T::unpack(contents, &arrays).map_err(damaged)
}

/// Refuses to save over one of `inputs`, or over any file that is not an archive. The second rule catches `-o *.wig`,
/// where the shell makes the first sample the output.
pub fn check_destination<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), WriteError> {
    refuse_to_replace(path, inputs)?;
    let mut head = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(64).read_to_end(&mut head)).is_ok();
    if is_read && !head.is_empty() && memchr::memmem::find(&head, b"__metadata__").is_none() {
        let cause = "it would replace a file that ctfrac did not store; choose another output, or remove that file";
        return Err(WriteError { path: path.to_owned(), cause: std::io::Error::other(cause) });
    }
    Ok(())
}

/// Where a file's checksum stands, and what it should be: the CRC-32 of all the other bytes.
fn checksum(bytes: &[u8]) -> Option<(Range<usize>, String)> {
    let start = memchr::memmem::find(bytes, CHECKSUM_KEY)? + CHECKSUM_KEY.len();
    let (end, mut crc) = (start + NO_CHECKSUM.len(), libdeflater::Crc::new());
    crc.update(&bytes[..start]);
    crc.update(bytes.get(end..)?);
    Some((start..end, format!("{:08x}", crc.sum())))
}

/// Twelve hexadecimal digits that identify a list of arrays.
pub(crate) fn digest<'a, T: bytemuck::Pod>(arrays: impl IntoIterator<Item = &'a [T]>) -> String {
    let mut hash = Sha256::new();
    arrays.into_iter().for_each(|values| hash.update(bytemuck::cast_slice::<T, u8>(values)));
    hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    kind: String,
    format_version: u32,
    /// Version 1 has none.
    #[serde(default)]
    checksum: String,
    contents: T,
}

/// Collects a file's arrays.
#[doc(hidden)]
pub struct ArrayWriter(Vec<(String, Dtype, Vec<u8>)>);

impl ArrayWriter {
    /// Stores `values` exactly.
    pub(crate) fn exact(&mut self, name: impl Into<String>, values: &[f32]) {
        self.0.push((name.into(), Dtype::F32, values.iter().flat_map(|value| value.to_le_bytes()).collect()));
    }

    /// Stores whole numbers.
    pub(crate) fn whole(&mut self, name: impl Into<String>, values: &[u32]) {
        self.0.push((name.into(), Dtype::U32, values.iter().flat_map(|value| value.to_le_bytes()).collect()));
    }

    /// Stores `values` to three significant figures, in half the space.
    pub(crate) fn compact(&mut self, name: impl Into<String>, values: &[f32]) {
        let bytes = values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes());
        self.0.push((name.into(), Dtype::F16, bytes.collect()));
    }
}

/// Gives a file's arrays.
#[doc(hidden)]
pub struct ArrayReader<'a> {
    tensors: SafeTensors<'a>,
    pub(crate) weights: Option<&'static [f32]>,
}

impl ArrayReader<'_> {
    /// The array of whole numbers `name`.
    pub(crate) fn whole(&self, name: &str) -> Result<Vec<u32>, String> {
        let view = self.tensors.tensor(name).ok().filter(|view| view.dtype() == Dtype::U32);
        let view = view.ok_or_else(|| format!("the array {name} is missing"))?;
        Ok(view.data().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect())
    }

    /// The array `name`, which must hold `length` values.
    pub(crate) fn get(&self, name: &str, length: usize) -> Result<Vec<f32>, String> {
        let view = self.tensors.tensor(name).map_err(|_| format!("the array {name} is missing"))?;
        let values: Vec<f32> = match view.dtype() {
            Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F16 => {
                let mut values = vec![0.0; view.data().len() / 2];
                // A chunk at a time, so that the aligned copy stays in cache.
                for (bytes, out) in view.data().chunks(4096).zip(values.chunks_mut(2048)) {
                    let halves: Vec<f16> = bytes.as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair)).collect();
                    halves.convert_to_f32_slice(out);
                }
                values
            }
            other => return Err(format!("the array {name} holds {other}")),
        };
        if values.len() != length {
            return Err(format!("the array {name} has {} values, not {length}", values.len()));
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq)]
    struct List(Vec<f32>);

    impl Stored for List {
        const KIND: &'static str = "list";
        type Contents = usize;

        fn pack(&self, arrays: &mut ArrayWriter) -> usize {
            arrays.compact("values", &self.0);
            self.0.len()
        }

        fn unpack(length: usize, arrays: &ArrayReader) -> Result<Self, String> {
            arrays.get("values", length).map(Self)
        }
    }

    #[test]
    fn a_file_reads_back_and_every_truncation_is_refused() {
        let bytes = List(vec![0.5, -2.0]).to_bytes();
        assert_eq!(List::from_bytes(&bytes), Ok(List(vec![0.5, -2.0])));
        for length in 0..bytes.len() {
            assert!(List::from_bytes(&bytes[..length]).unwrap_err().contains("truncated"));
        }
    }

    #[test]
    fn every_flipped_bit_is_refused() {
        let bytes = List(vec![0.5, -2.0]).to_bytes();
        for bit in 0..8 * bytes.len() {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(List::from_bytes(&flipped).is_err(), "bit {bit}");
        }
    }

    #[test]
    fn a_later_version_asks_for_an_upgrade() {
        let (mut bytes, key) = (List(vec![]).to_bytes(), br#"format_version\":"#);
        let digit = memchr::memmem::find(&bytes, key).unwrap() + key.len();
        bytes[digit] += 1;
        assert!(List::from_bytes(&bytes).unwrap_err().contains("upgrade"));
    }
}
