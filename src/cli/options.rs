//! The options that several commands share.

use std::path::PathBuf;

use clap::Args;

use crate::{Error, Result};

/// Which specs a command works on.
#[derive(Debug, Args)]
pub(super) struct Specs {
    /// Specs, or folders of them
    #[arg(value_name = "SPEC or DIR", default_value = "analyses")]
    pub(super) paths: Vec<PathBuf>,
}

/// Where output is, and how many threads make it.
#[derive(Debug, Args)]
pub(super) struct Work {
    /// The output folder, which has a folder for each spec
    #[arg(long, short, value_name = "DIR", default_value = "output")]
    pub(super) out: PathBuf,
    /// How many threads to use, which changes no result [default: one a core]
    #[arg(long, short = 'j', value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Where fits are kept between builds.
#[derive(Debug, Args)]
pub(super) struct Caching {
    /// Where fits are kept between builds
    #[arg(long, value_name = "DIR", default_value = ".tierfit-cache")]
    cache: PathBuf,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

impl Work {
    pub(super) fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else {
            return Ok(());
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global()
            .map_err(|error| Error::new(format!("cannot start {threads} threads: {error}")))
    }
}

impl Caching {
    pub(super) fn folder(&self) -> Option<&std::path::Path> {
        (!self.no_cache).then_some(&self.cache)
    }
}
