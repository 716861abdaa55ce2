//! What smooths and trees add to a summary.

use super::Fitted;
use crate::Result;
use crate::results::Model;

pub(super) fn summarise(_fitted: &Fitted, _confidence: f64, _model: &mut Model) -> Result<()> {
    Ok(())
}
