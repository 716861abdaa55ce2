//! Work shared between threads in pieces that do not depend on how many threads there are.

use rayon::prelude::*;

/// The rows that are worth a task of their own.
pub const ROWS_PER_TASK: usize = 16_384;

/// Works on each piece, and gives the results in order. A single piece starts no thread.
pub fn map<P: Send, T: Send>(
    pieces: impl ExactSizeIterator<Item = P>,
    work: impl Fn(P) -> T + Send + Sync,
) -> Vec<T> {
    if pieces.len() <= 1 {
        pieces.map(work).collect()
    } else {
        pieces
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(work)
            .collect()
    }
}

/// Fills `out` in pieces of `length`. The work is told where its piece starts.
pub fn fill<T: Send>(out: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Send + Sync) {
    let length = length.max(1);
    map(out.chunks_mut(length).enumerate(), |(k, piece)| {
        work(k * length, piece)
    });
}

/// Does two pieces of work on so many rows, side by side if that is worth a thread.
pub fn join<A: Send, B: Send>(
    n_rows: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if n_rows > ROWS_PER_TASK {
        rayon::join(first, second)
    } else {
        (first(), second())
    }
}
