//! Hashes of content, and the random streams that come from them.

use std::fmt;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 hash, shown in hexadecimal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// The hash of these bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash of a value's content.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        postcard::serialize_with_flavor(value, Hashing::default())
            .expect("hashed values are plain data of known length")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

/// Hashes a value as it is serialised, so that a large design is never copied.
#[derive(Default)]
struct Hashing(Sha256);

impl postcard::ser_flavors::Flavor for Hashing {
    type Output = Digest;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.update(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Digest> {
        Ok(Digest(self.0.finalize().into()))
    }
}

/// The start of a random stream.
///
/// Each use derives its own from what it is (a formula, a chain's number), never from its place in
/// the spec or its thread. Computed numbers stay out of it: their last digit can differ between
/// processors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(Digest);

impl Seed {
    /// The stream of a spec's `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Digest::of(&seed))
    }

    /// An independent stream for this purpose.
    #[must_use]
    pub fn with(self, purpose: &(impl Serialize + ?Sized)) -> Self {
        Self(Digest::of(&(self, purpose)))
    }

    /// The generator, whose output is the same in every release.
    pub fn rng(self) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(self.0.0)
    }
}
