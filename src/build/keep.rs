//! Keeps what is the user's in an output folder: files of their own, and their edits of ours.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::manifest::{Files, MANIFEST, Manifest, are_alike, read_file};

/// A file of the output that had been edited, and which a build has replaced or removed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// Where it was.
    pub path: PathBuf,
    /// Where the edited version now is.
    pub kept_as: PathBuf,
}

/// Links all that is the user's in `old` into `new`, which holds `files` and will take its place.
pub(super) fn carry(
    old: &Path,
    new: &Path,
    ours: &Manifest,
    files: &Files,
) -> io::Result<Vec<Edit>> {
    let (mut folders, mut edited) = (
        Vec::from_iter(is_folder(old).then(PathBuf::new)),
        Vec::new(),
    );
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(old.join(&folder))? {
            let within = folder.join(entry?.file_name());
            let (from, to) = (old.join(&within), new.join(&within));
            let name = Vec::from_iter(within.iter().map(|part| part.to_string_lossy())).join("/");
            if is_folder(&from) {
                if !ours.lists_within(&name) && !is_there(&to) {
                    fs::create_dir_all(&to)?;
                    restrict_like(&from, &to)?;
                }
                folders.push(within);
            } else if !ours.lists(&name) {
                link(&from, &to)?;
            } else if name != MANIFEST && is_edited(&from, &name, ours, files) {
                edited.push(within);
            }
        }
    }
    // Last, so that each finds a name that no other file has.
    edited.sort();
    let keep = |within: PathBuf| {
        let path = old.join(&within);
        let kept = link_beside(&path, &new.join(&within))?;
        let kept_as = path.with_file_name(kept.file_name().unwrap_or_default());
        Ok(Edit { path, kept_as })
    };
    edited.into_iter().map(keep).collect()
}

/// Whether one of our files is neither what was written nor what is about to be.
pub(super) fn is_edited(path: &Path, name: &str, ours: &Manifest, files: &Files) -> bool {
    let Some(bytes) = read_file(path) else {
        return true;
    };
    ours.contradicts(name, &bytes) && !files.get(name).is_some_and(|new| are_alike(new, &bytes))
}

/// Gives a file a second name beside `taken`, and says which.
pub(super) fn link_beside(file: &Path, taken: &Path) -> io::Result<PathBuf> {
    let place = place_beside(taken, file);
    if !is_there(&place) {
        link(file, &place)?;
    }
    Ok(place)
}

/// The first of `NAME.edited.EXT`, `NAME.edited-2.EXT`... that is free, or already holds this file.
pub(super) fn place_beside(taken: &Path, file: &Path) -> PathBuf {
    let mut number = 1;
    loop {
        let mut name = taken.file_stem().unwrap_or_default().to_owned();
        name.push(match number {
            1 => ".edited".to_owned(),
            _ => format!(".edited-{number}"),
        });
        if let Some(extension) = taken.extension() {
            name.extend([".".as_ref(), extension]);
        }
        let place = taken.with_file_name(name);
        if !is_there(&place) || are_same(&place, file) {
            return place;
        }
        number += 1;
    }
}

/// A second name for a file, or a copy on a drive that has no hard links.
fn link(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    #[cfg(unix)]
    if let Ok(target) = fs::read_link(from) {
        return std::os::unix::fs::symlink(target, to);
    }
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}

/// Keeps a private folder private. Its owner must still be able to fill it.
fn restrict_like(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = from.metadata()?.permissions().mode() | 0o700;
        fs::set_permissions(to, fs::Permissions::from_mode(mode))?;
    }
    #[cfg(not(unix))]
    let _ = (from, to);
    Ok(())
}

/// Whether two names lead to one file, or to copies of one.
pub(super) fn are_same(one: &Path, other: &Path) -> bool {
    let (Ok(first), Ok(second)) = (one.symlink_metadata(), other.symlink_metadata()) else {
        return false;
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if (first.dev(), first.ino()) == (second.dev(), second.ino()) {
            return true;
        }
    }
    match first.is_file() && second.is_file() && first.len() == second.len() {
        true => matches!((fs::read(one), fs::read(other)), (Ok(a), Ok(b)) if a == b),
        false => matches!((one.read_link(), other.read_link()), (Ok(a), Ok(b)) if a == b),
    }
}

// These two never follow a link, which could lead out of the output folder.
pub(super) fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(super) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|about| about.is_dir())
}
