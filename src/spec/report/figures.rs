//! The keys that say how figures look. `docs/figures.md` describes them.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::spec::{Spec, Words};
use crate::{Error, Result};

/// The least width at which a plot has room beside its labels, in centimetres for each point of
/// the font's size.
const NARROWEST: f64 = 0.6;

/// The size of text in points, unless the spec gives one.
pub const USUAL_FONT_SIZE: f64 = 9.375;

/// How every figure is printed, unless its own entry in `figures` says otherwise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FigureStyle {
    /// In centimetres, up to 30.
    pub width: Option<f64>,
    /// In points, from 5 to 24.
    pub font_size: Option<f64>,
    /// Whether series differ by grey, line type and symbol, and not by colour.
    #[serde(alias = "grayscale")]
    pub greyscale: Option<bool>,
    /// The resolution of a PNG file, from 300 (the default) to 1200.
    pub dpi: Option<u32>,
}

/// The settings of one of the report's figures. With `forest`, it is a new figure.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FigureKeys {
    /// The terms or coefficients of a forest plot, in order.
    pub forest: Option<Words>,
    /// The models of a forest plot. The default is all that have one of its terms.
    pub models: Option<Words>,
    /// Replaces its caption.
    pub caption: Option<String>,
    /// In centimetres, up to 30.
    pub width: Option<f64>,
    /// In centimetres, up to 30.
    pub height: Option<f64>,
    /// In points, from 5 to 24.
    pub font_size: Option<f64>,
    /// Whether series differ by grey, line type and symbol, and not by colour.
    #[serde(alias = "grayscale")]
    pub greyscale: Option<bool>,
    /// The resolution of its PNG file, from 300 (the default) to 1200.
    pub dpi: Option<u32>,
    /// The horizontal axis of each panel.
    pub x_axis: AxisKeys,
    /// The vertical axis of each panel.
    pub y_axis: AxisKeys,
}

/// The settings of an axis.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AxisKeys {
    /// Replaces its title.
    pub title: Option<String>,
    /// Its ends, such as `[0, 100]`.
    pub range: Option<[f64; 2]>,
}

impl FigureStyle {
    /// Refuses what is wrong whatever the data. The caller adds the keys that lead here.
    pub(super) fn validate(&self) -> Result<()> {
        within("font_size", self.font_size, 5.0..=24.0, "points")?;
        within(
            "dpi",
            self.dpi.map(f64::from),
            300.0..=1200.0,
            "dots an inch",
        )?;
        within("width", self.width, 3.0..=30.0, "centimetres")?;
        let font_size = self.font_size.unwrap_or(USUAL_FONT_SIZE);
        let least = (10.0 * NARROWEST * font_size).round() / 10.0;
        match self.width.filter(|&width| width < least) {
            Some(width) => Err(Error::new(format!(
                "a figure {width} cm wide has no room for text of {font_size:.1} points"
            ))
            .help(format!(
                "make `width` at least {least}, or `font_size` smaller"
            ))),
            None => Ok(()),
        }
    }
}

impl FigureKeys {
    /// Its own style, and otherwise that of every figure.
    pub fn style(&self, common: &FigureStyle) -> FigureStyle {
        FigureStyle {
            width: self.width.or(common.width),
            font_size: self.font_size.or(common.font_size),
            greyscale: self.greyscale.or(common.greyscale),
            dpi: self.dpi.or(common.dpi),
        }
    }

    /// Refuses what is wrong whatever the data. The caller adds the keys that lead here.
    pub(super) fn validate(&self, spec: &Spec) -> Result<()> {
        self.style(&spec.report.figure_style).validate()?;
        within("height", self.height, 2.0..=30.0, "centimetres")?;
        for (key, axis) in [("x_axis", &self.x_axis), ("y_axis", &self.y_axis)] {
            let rises = |[low, high]: [f64; 2]| low < high && (high - low).is_finite();
            if !axis.range.is_none_or(rises) {
                let error = Error::new("a range is two numbers, the lower first");
                return Err(error.help("write `[0, 100]`").about("range").about(key));
            }
        }
        if self.forest.as_ref().is_some_and(|terms| terms.0.is_empty()) {
            let error = Error::new("`forest` names no term").help("write `forest: [x]`");
            return Err(error.about("forest"));
        }
        let Some(Words(models)) = &self.models else {
            return Ok(());
        };
        if self.forest.is_none() {
            let error = Error::new("`models` applies only to a forest plot");
            return Err(error
                .help("add `forest` and its terms, or remove `models`")
                .about("models"));
        }
        for (at, id) in models.iter().enumerate() {
            let found = spec.require_model(id);
            found.map_err(|error| error.about(at.to_string()).about("models"))?;
        }
        Ok(())
    }
}

fn within(key: &str, value: Option<f64>, range: RangeInclusive<f64>, unit: &str) -> Result<()> {
    if value.is_none_or(|value| range.contains(&value)) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::new(format!("`{key}` must be from {low} to {high} {unit}")).about(key))
}
