//! The one way to ask for costly work, so that no caller knows of threads, the cache or shards.

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// Costly work whose result depends on its serialised content alone: a fit, a profile, a search.
pub trait Job: Serialize + Sync {
    /// Tells jobs of different types apart in the cache, and names them in timings.
    const KIND: &'static str;

    /// What the work gives.
    type Output: Serialize + DeserializeOwned + Send;

    /// Does the work. Many small refits inside one job go straight to the engine, uncached.
    fn run(&self, executor: &Executor) -> Result<Self::Output>;
}

/// Runs jobs. The default one just runs them.
#[derive(Debug, Default)]
pub struct Executor {}

impl Executor {
    /// Runs one job.
    pub fn run<J: Job>(&self, job: &J) -> Result<J::Output> {
        job.run(self)
    }

    /// Runs jobs in parallel, and gives their results in order.
    pub fn run_all<J: Job>(&self, jobs: &[J]) -> Vec<Result<J::Output>> {
        jobs.par_iter().map(|job| self.run(job)).collect()
    }

    /// Counts the `total` steps of some long work, for a progress bar. Call the result once a step.
    pub fn progress(&self, _what: &str, _total: u64) -> Box<dyn Fn() + Send + Sync> {
        Box::new(|| {})
    }
}
