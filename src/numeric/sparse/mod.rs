//! The Cholesky factor of a sparse matrix, and the entries of its inverse that the matrix has.
//!
//! The factor has a sparse *head* and a dense *tail*. Nested groups, taken innermost first, are all
//! head. Crossed groups fill in the last columns, and those that fill in enough become the tail.

mod cholesky;
mod ordering;
mod pattern;

pub use cholesky::Cholesky;
pub use ordering::minimum_degree;
pub use pattern::Pattern;

/// Where each of `n_keys` runs starts once the items are sorted by key, and the sorted items.
/// Items with the same key keep their order.
pub fn sort_by_key(
    items: impl ExactSizeIterator<Item = u32> + Clone,
    n_keys: usize,
    key: impl Fn(u32) -> u32,
) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0_u32; n_keys + 1];
    for item in items.clone() {
        starts[key(item) as usize + 1] += 1;
    }
    for k in 0..n_keys {
        starts[k + 1] += starts[k];
    }
    let (mut next, mut sorted) = (starts.clone(), vec![0; items.len()]);
    for item in items {
        let place = &mut next[key(item) as usize];
        sorted[*place as usize] = item;
        *place += 1;
    }
    (starts, sorted)
}
