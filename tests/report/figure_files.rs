//! Figures as PNG and PDF files, and the fit of their text.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use tierfit::internals::report::figure::{Axis, Figure, Mark, Panel, Style};

use crate::{Project, seeded};

fn figure(label: &str) -> Figure {
    let line = Mark::line([(0.0, 0.0), (1.0, 1.0)]).series("One");
    Figure::new("test", "", [Panel::new(label, "y").with(line)])
}

#[test]
fn a_png_has_its_size_and_states_its_resolution() {
    let mut figure = figure("x");
    figure.style = Style {
        width: Some(3.0 * 2.54),
        height: Some(2.0 * 2.54),
        font_size: 8.0,
        greyscale: true,
        dpi: 400,
    };
    let png = figure.draw().to_png();
    let picture = lodepng::decode24(&png).unwrap();
    assert_eq!((picture.width, picture.height), (1200, 800));
    assert!(picture.buffer.iter().all(|p| p.r == p.g && p.g == p.b));
    assert!(picture.buffer.iter().any(|p| p.r == 0));
    // 400 dots an inch are 15,748.03 a metre.
    let at = png.windows(4).position(|name| name == b"pHYs").unwrap();
    assert_eq!(png[at + 4..at + 8], 15_749_u32.to_be_bytes());
    let pdf = String::from_utf8_lossy(&figure.draw().to_pdf()).into_owned();
    assert!(pdf.contains("/MediaBox [0 0 216 144]") && pdf.contains("/FontFile2"));
}

#[test]
fn the_font_has_greek_signs_and_accents_and_says_what_it_lacks() {
    let plain = figure("σ² − χ × 10⁻⁵ ≥ x̄, Ștefan, Łódź, é, Жизнь").draw();
    assert!(plain.lacking().is_empty());
    let chinese = figure("年龄 (years)").draw();
    assert_eq!(chinese.lacking(), ['年', '龄']);
    assert!(chinese.to_svg().contains("年龄 (years)"));
    // The line that explains the boxes makes the picture taller.
    let [plain, chinese] = [plain, chinese].map(|it| lodepng::decode24(it.to_png()).unwrap());
    assert!(chinese.height > plain.height);
}

#[test]
fn verify_accepts_the_same_pictures_and_refuses_an_edited_one() {
    let project = Project::of(
        "data: DATA/sleepstudy.csv
models: {days: {formula: Reaction ~ Days}}
report: {formats: [png, pdf]}",
    );
    let verify = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tierfit"));
        command
            .args(["verify", "spec.yaml"])
            .current_dir(&project.folder);
        command.output().unwrap().status.success()
    };
    for (name, start) in [("png", &b"\x89PNG"[..]), ("pdf", b"%PDF")] {
        let file = project.path(&format!("figures/days-residuals.{name}"));
        assert!(fs::read(file).unwrap().starts_with(start));
    }
    assert!(verify());
    let file = project.path("figures/days-residuals.png");
    let bytes = fs::read(&file).unwrap();
    fs::write(file, &bytes[1..]).unwrap();
    assert!(!verify());
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_word_is_lost_and_no_ink_reaches_the_edge(
        labels in prop::collection::vec("[A-Zmw]{1,8}( [a-zMW]{1,8}){0,5}", 6),
        width in 7.0..12.0_f64,
        top in 1.0..1e7_f64,
    ) {
        let names = Axis::categories(&labels[0], &labels[1..3]);
        let panel = Panel::new(Axis::from(&labels[3]).between(0.0, top), names)
            .titled(&labels[4])
            .with(Mark::bars([(0.0, top), (1.0, 1.0)]).series(&labels[5]));
        let mut figure = Figure::new("test", "", [panel]);
        (figure.style.width, figure.style.dpi) = (Some(width), 96);
        let drawing = figure.draw();
        let svg = drawing.to_svg();
        let pieces = svg.split("</text>").filter_map(|before| before.rsplit('>').next());
        let letters = pieces.collect::<String>().replace(' ', "");
        for label in &labels {
            prop_assert!(letters.contains(&label.replace(' ', "")), "{label}");
        }
        let picture = lodepng::decode24(drawing.to_png()).unwrap();
        for (at, pixel) in picture.buffer.iter().enumerate() {
            let (x, y) = (at % picture.width, at / picture.width);
            let is_edge = x == 0 || y == 0 || x + 1 == picture.width || y + 1 == picture.height;
            prop_assert!(!is_edge || pixel.r == 255, "ink at {x}, {y}");
        }
    }
}
