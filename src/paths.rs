//! What a path that a spec names may lead to.
//!
//! A spec can come from someone else, as in a pull request, and what it reads can be published.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Error, Result};

/// What a path leads to, once its links are followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Regular,
    Folder,
    Pipe,
    Device,
    /// A view of a process or of the kernel, such as a process's environment.
    OfSystem,
}

impl fmt::Display for FileKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Regular => "a file",
            Self::Folder => "a folder, and not a file",
            Self::Pipe => "a pipe, and not a file",
            Self::Device => "a device, and not a file",
            Self::OfSystem => "a file of a process or of the system",
        })
    }
}

/// Looks without opening, since to open a pipe is to wait for its writer.
pub(crate) fn kind_of(path: &Path) -> io::Result<FileKind> {
    let kind = path.metadata()?.file_type();
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&kind) {
        return Ok(FileKind::Pipe);
    }
    Ok(match (kind.is_dir(), kind.is_file()) {
        (true, _) => FileKind::Folder,
        (_, true) if is_of_system(path) => FileKind::OfSystem,
        (_, true) => FileKind::Regular,
        _ => FileKind::Device,
    })
}

#[cfg(target_os = "linux")]
fn is_of_system(path: &Path) -> bool {
    use rustix::fs::{FsWord, PROC_SUPER_MAGIC, statfs};
    const SYSFS_MAGIC: FsWord = 0x6265_6572;
    statfs(path).is_ok_and(|system| [PROC_SUPER_MAGIC, SYSFS_MAGIC].contains(&system.f_type))
}

#[cfg(not(target_os = "linux"))]
fn is_of_system(_path: &Path) -> bool {
    false
}

/// The folder whose files a spec may put into its report.
#[derive(Debug)]
pub(crate) struct Project(PathBuf);

impl Project {
    /// The repository that holds this folder of specs; or else the folder that the command runs
    /// in, if that holds it; or else the folder itself.
    pub(crate) fn around(specs: &Path) -> Result<Self> {
        let specs = resolved(specs)?;
        let repository = specs.ancestors().find(|above| above.join(".git").exists());
        let current = resolved(Path::new("")).ok();
        let current = current.filter(|current| specs.starts_with(current));
        let root = repository.map(Path::to_owned).or(current);
        Ok(Self(root.unwrap_or(specs)))
    }

    /// Refuses a path that leads out of the project, or into git's own files, which can hold a token.
    pub(crate) fn require_inside(&self, path: &Path) -> Result<()> {
        let is_of_git = |within: &Path| within.iter().any(|part| part.eq_ignore_ascii_case(".git"));
        let place = match resolved(path)?.strip_prefix(&self.0) {
            Ok(within) if is_of_git(within) => "into git's own files",
            Ok(_) => return Ok(()),
            Err(_) => "outside the project",
        };
        let error = Error::new(format!("`{}` leads {place}", path.display()));
        Err(error.help(format!("copy what you need into `{}`", self.0.display())))
    }

    /// Refuses all but a regular file inside the project.
    pub(crate) fn require_file(&self, path: &Path) -> Result<()> {
        self.require_inside(path)?;
        match kind_of(path).map_err(|cause| Error::file("read", path, &cause))? {
            FileKind::Regular => Ok(()),
            kind => Err(Error::new(format!("`{}` is {kind}", path.display()))),
        }
    }
}

fn resolved(path: &Path) -> Result<PathBuf> {
    (Path::new(".").join(path).canonicalize()).map_err(|cause| Error::file("read", path, &cause))
}

/// A data file's path for the output. An absolute one tells of the author's machine, and is cut to
/// the file's name.
pub(crate) fn shown_path(written: &str) -> &str {
    let path = Path::new(written);
    match path.has_root() {
        true => path
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or(written),
        false => written,
    }
}
