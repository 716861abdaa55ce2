//! The files in `figures/` and `tables/`.

use super::pages::Exhibits;
use super::{Context, Files};
use crate::spec::TableFormat;

pub(super) fn files(context: &Context, exhibits: &Exhibits) -> Files {
    let mut files = super::selection::files(context);
    for figure in exhibits.figures.values() {
        files.push((
            format!("figures/{}.svg", figure.stem),
            figure.content.svg.clone().into(),
        ));
    }
    if context.options.formats.contains(&TableFormat::Csv) {
        for table in exhibits.tables.values() {
            files.push((
                format!("tables/{}.csv", table.stem),
                table.content.to_csv().into(),
            ));
        }
    }
    files
}
