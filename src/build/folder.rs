//! Replaces output folders whole, and never loses a file that the user wrote or edited.
//!
//! 1. Lock the output root, so that two builds take turns.
//! 2. Write every new folder under a hidden name, and link the user's files and edits into it. A
//!    failure so far has changed nothing.
//! 3. Exchange each with the old folder.
//! 4. Retire the old one: delete our files, and move across any of the user's that came since.
//!
//! The next build finishes whatever a killed one left under the hidden names.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::RESULTS_FILE;
use super::keep::{self, Edit, is_folder, is_there};
use super::manifest::{Files, MANIFEST, Manifest, read_file};
use crate::{Error, Result};

/// The output root, held against other builds until this is dropped.
#[derive(Debug)]
pub(super) struct Output {
    root: PathBuf,
    _lock: File,
}

impl Output {
    pub(super) fn lock(root: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(root)
            .and_then(|()| match cfg!(unix) {
                true => File::open(root),
                false => File::create(root.join(".tierfit-lock")),
            })
            .map_err(|error| Error::file("write to", root, &error))?;
        // Some network file systems have no locks, and a lone build there must still work.
        _ = lock.lock();
        Ok(Self {
            root: root.to_owned(),
            _lock: lock,
        })
    }

    /// Gives each named folder its files.
    pub(super) fn replace(&self, folders: &[(&str, &Files)]) -> Result<Vec<Edit>> {
        let places: Vec<Places> = folders
            .iter()
            .map(|(name, _)| Places::new(&self.root, name))
            .collect();
        let exchange_all = || {
            let (mut changed, mut edits) = (Vec::new(), Vec::new());
            for (place, (_, files)) in places.iter().zip(folders) {
                place.tidy().map_err(|error| place.failure(&error))?;
                if let Some(manifest) = list_if_changed(&place.target, files) {
                    let ours = place.ours(files);
                    place.refuse_overwriting(files, &ours)?;
                    let staged = place.stage(files, &manifest);
                    let kept =
                        staged.and_then(|()| keep::carry(&place.target, &place.new, &ours, files));
                    edits.extend(kept.map_err(|error| place.failure(&error))?);
                    changed.push(place);
                }
            }
            for place in changed {
                place.exchange().map_err(|error| place.failure(&error))?;
            }
            Ok(edits)
        };
        let mut outcome = exchange_all();
        for place in &places {
            let tidied = place.tidy().map_err(|error| place.failure(&error));
            outcome = outcome.and_then(|edits| tidied.map(|()| edits));
        }
        outcome
    }

    /// Writes files into the root itself, one at a time. A user's file of the same name stays.
    pub(super) fn write_beside(&self, mut files: Files) -> Result<Vec<Edit>> {
        let ours = Manifest::read(&self.root).unwrap_or_else(|| {
            let stored = |name: &str| read_file(&self.root.join(name)).unwrap_or_default();
            Manifest::of(
                files
                    .iter()
                    .filter(|(name, bytes)| resembles(&stored(name), bytes)),
            )
        });
        files.retain(|name, _| ours.lists(name) || !is_there(&self.root.join(name)));
        let Some(manifest) = list_if_changed(&self.root, &files) else {
            return Ok(Vec::new());
        };
        let mut edits = Vec::new();
        for name in files.keys() {
            let path = self.root.join(name);
            if is_there(&path) && keep::is_edited(&path, name, &ours, &files) {
                let kept_as = keep::link_beside(&path, &path);
                let kept_as = kept_as.map_err(|error| Error::file("keep", &path, &error))?;
                edits.push(Edit { path, kept_as });
            }
        }
        let manifest = (MANIFEST.to_owned(), manifest.into_bytes());
        let draft = self.root.join(".tierfit-draft");
        for (name, bytes) in [manifest].into_iter().chain(files) {
            let path = self.root.join(name);
            _ = fs::remove_file(&draft);
            fs::write(&draft, bytes)
                .and_then(|()| fs::rename(&draft, &path))
                .map_err(|error| Error::file("write", &path, &error))?;
        }
        Ok(edits)
    }
}

/// Whether a stored page has all our lines above the list of analyses, and so is an earlier one of ours.
fn resembles(stored: &[u8], ours: &[u8]) -> bool {
    let [stored, ours] = [stored, ours].map(String::from_utf8_lossy);
    let lines = ours.lines().filter(|line| !line.is_empty());
    let mut fixed = lines.take_while(|line| !line.contains("/report.html"));
    stored.contains("/report.html") && fixed.all(|line| stored.contains(line))
}

/// An output folder, and the hidden names that its replacement passes through.
struct Places {
    target: PathBuf,
    new: PathBuf,
    old: PathBuf,
}

impl Places {
    fn new(root: &Path, name: &str) -> Self {
        Self {
            target: root.join(name),
            new: root.join(format!(".{name}.tierfit-new")),
            old: root.join(format!(".{name}.tierfit-old")),
        }
    }

    fn failure(&self, error: &io::Error) -> Error {
        Error::file("write", &self.target, error)
    }

    /// The files in the folder that a build wrote.
    fn ours(&self, files: &Files) -> Manifest {
        Manifest::read(&self.target).unwrap_or_else(|| {
            // Copying a folder can lose its hidden list. Our results then vouch for their neighbours,
            // of which any that differs from its successor may have been edited.
            match super::read_results(&self.target.join(RESULTS_FILE)) {
                Ok(_) => Manifest::of(files),
                Err(_) => Manifest::default(),
            }
        })
    }

    fn refuse_overwriting(&self, files: &Files, ours: &Manifest) -> Result<()> {
        let refuse = |path: &Path| {
            Err(Error::new(format!(
                "`{}` is in the way, and tierfit did not write it",
                path.display()
            ))
            .help("move it, or choose another folder with `--out`"))
        };
        if is_there(&self.target) && !is_folder(&self.target) {
            return refuse(&self.target);
        }
        for name in files.keys() {
            let path = self.target.join(name);
            if is_there(&path) && (!ours.lists(name) || is_folder(&path)) {
                return refuse(&path);
            }
            let mut parents = path
                .ancestors()
                .skip(1)
                .take_while(|parent| *parent != self.target);
            if let Some(parent) = parents.find(|parent| is_there(parent) && !is_folder(parent)) {
                return refuse(parent);
            }
        }
        Ok(())
    }

    fn stage(&self, files: &Files, manifest: &str) -> io::Result<()> {
        fs::create_dir(&self.new)?;
        if let Ok(about) = fs::metadata(&self.target) {
            fs::set_permissions(&self.new, about.permissions())?;
        }
        // The list comes first, so that a half-written folder is known to be ours.
        fs::write(self.new.join(MANIFEST), manifest)?;
        for (name, bytes) in files {
            if !Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
            {
                return Err(io::Error::other(format!("`{name}` would be outside it")));
            }
            let path = self.new.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&self.new))?;
            fs::write(path, bytes)?;
        }
        Ok(())
    }

    fn exchange(&self) -> io::Result<()> {
        if is_there(&self.target) {
            #[cfg(any(target_os = "linux", target_os = "macos"))]
            {
                use rustix::fs::{CWD, RenameFlags, renameat_with};
                if renameat_with(CWD, &self.new, CWD, &self.target, RenameFlags::EXCHANGE).is_ok() {
                    return Ok(());
                }
            }
            fs::rename(&self.target, &self.old)?;
        }
        fs::rename(&self.new, &self.target)
    }

    /// Clears the hidden names, whatever step a build stopped at.
    fn tidy(&self) -> io::Result<()> {
        if is_folder(&self.old) && !is_there(&self.target) {
            fs::rename(&self.old, &self.target)?;
        }
        for hidden in [&self.new, &self.old]
            .into_iter()
            .filter(|hidden| is_folder(hidden))
        {
            let ours = Manifest::read(hidden).or_else(|| Manifest::read(&self.target));
            retire(hidden, &self.target, "", &ours.unwrap_or_default())?;
            _ = fs::remove_file(hidden.join(MANIFEST));
            fs::remove_dir(hidden)?;
        }
        Ok(())
    }
}

/// Empties `from`, but for its list: deletes the files that are ours, and moves the rest to `to`.
fn retire(from: &Path, to: &Path, prefix: &str, ours: &Manifest) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let (path, destination) = (entry.path(), to.join(entry.file_name()));
        if name == MANIFEST {
            continue;
        } else if is_folder(&path) && (ours.lists_within(&name) || is_folder(&destination)) {
            retire(&path, &destination, &format!("{name}/"), ours)?;
            fs::remove_dir(path)?;
        } else if ours.lists(&name) && !is_folder(&path) {
            fs::remove_file(path)?;
        } else if !is_there(&destination) {
            fs::create_dir_all(to)?;
            fs::rename(path, destination)?;
        } else if keep::are_same(&path, &destination) {
            fs::remove_file(path)?;
        } else {
            fs::rename(&path, keep::place_beside(&destination, &path))?;
            // Renaming one link to another of the same file leaves both.
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

/// The list of these files, unless the folder already has just what would be written.
fn list_if_changed(folder: &Path, files: &Files) -> Option<String> {
    let has = |name: &str, bytes: &[u8]| {
        read_file(&folder.join(name)).is_some_and(|stored| stored == bytes)
    };
    let (has_files, manifest) = rayon::join(
        || files.iter().all(|(name, bytes)| has(name, bytes)),
        || Manifest::of(files).text(),
    );
    (!has_files || !has(MANIFEST, manifest.as_bytes())).then_some(manifest)
}
