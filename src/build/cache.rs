//! The results of jobs, kept on disk under the hash of their content.
//!
//! An entry is one file: a checksum, then the bytes. Its name also covers the program's own bytes,
//! so that no build of tierfit is served another's results. The cache only saves time: whatever
//! goes wrong with it, the job is simply run.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use crate::Error;
use crate::fit::Store;
use crate::numeric::Digest;

const EXTENSION: &str = "tierfit";
const PIECE: usize = 1 << 17;
const UNUSED_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder of stored results.
#[derive(Debug)]
pub(super) struct Cache {
    folder: PathBuf,
    program: OnceLock<Option<Digest>>,
}

impl Cache {
    /// A cache in this folder, which is made when the first result is saved.
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            program: OnceLock::new(),
        }
    }

    /// Fails unless results can be saved. A shard has no other product, so it must know.
    pub(super) fn check_writable(&self) -> crate::Result<()> {
        let probe = self
            .make_folder()
            .and_then(|()| tempfile::tempfile_in(&self.folder));
        probe.map(drop).map_err(|error| {
            Error::file("write to", &self.folder, &error).help("choose a folder with `--cache`")
        })
    }

    /// Removes the entries that no build has used for a month.
    pub(super) fn prune(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|about| about.modified());
            let is_old = used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > UNUSED_LIFE));
            if is_old && entry.path().extension().is_some_and(|end| end == EXTENSION) {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    fn program(&self) -> Option<Digest> {
        *self.program.get_or_init(|| fingerprint_program().ok())
    }

    fn path(&self, name: Digest) -> PathBuf {
        self.folder.join(format!("{name}.{EXTENSION}"))
    }

    fn read(&self, name: Digest) -> Option<Vec<u8>> {
        let path = self.path(name);
        let entry = fs::read(&path).ok()?;
        let (stored, bytes) = entry.split_first_chunk()?;
        if *stored != checksum(name, bytes) {
            return None;
        }
        _ = File::options()
            .append(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes.to_vec())
    }

    /// Needs no lock: writers of one name write the same bytes, and a torn entry fails its checksum.
    fn write(&self, name: Digest, bytes: &[u8]) -> io::Result<()> {
        self.make_folder()?;
        let path = self.path(name);
        _ = fs::remove_file(&path);
        let mut file = File::create_new(path)?;
        file.write_all(&checksum(name, bytes))?;
        file.write_all(bytes)
    }

    fn make_folder(&self) -> io::Result<()> {
        if !self.folder.is_dir() {
            self.create_folder()?;
        }
        // Fits hold every group's effects, which must not reach a repository unasked. The folder
        // may hold other things too, such as the output, so only the entries are ignored.
        if let Ok(mut ignored) = File::create_new(self.folder.join(".gitignore")) {
            write!(ignored, "/*.{EXTENSION}\n/.gitignore\n")?;
        }
        Ok(())
    }

    fn create_folder(&self) -> io::Result<()> {
        // An administrator could write to a read-only folder, and should not do so by accident.
        let parent = Path::new(".").join(&self.folder);
        if parent
            .parent()
            .and_then(|parent| parent.metadata().ok())
            .is_some_and(|about| about.permissions().readonly())
        {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        fs::create_dir_all(&self.folder)
    }
}

/// Tells builds of tierfit apart. A CRC of each piece is enough for that, and hashing the whole
/// program would take longer than a small analysis does.
fn fingerprint_program() -> io::Result<Digest> {
    // On Linux this is the running program even after its file was replaced.
    let file = File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))?;
    let (mut piece, mut sums) = (Vec::with_capacity(PIECE), Vec::new());
    while (&file).take(PIECE as u64).read_to_end(&mut piece)? > 0 {
        let mut crc = flate2::Crc::new();
        crc.update(&piece);
        sums.push((crc.sum(), crc.amount()));
        piece.clear();
    }
    Ok(Digest::of(&sums))
}

fn checksum(name: Digest, bytes: &[u8]) -> [u8; 32] {
    Digest::of(&(name, Digest::of_bytes(bytes))).0
}

impl Store for Cache {
    fn load(&self, key: Digest) -> Option<Vec<u8>> {
        self.read(Digest::of(&(self.program()?, key)))
    }

    fn save(&self, key: Digest, bytes: &[u8]) {
        if let Some(program) = self.program() {
            _ = self.write(Digest::of(&(program, key)), bytes);
        }
    }
}
