use crate::try_run;

/// The line and the words with which this effect is refused. Its first key is on line 6.
fn refusal(keys: &str) -> (usize, String) {
    let keys = keys.replace("; ", "\n    ");
    let spec = format!(
        "data: data/co2.csv\nmodels: {{m: {{formula: uptake ~ Type * log(conc)}}}}\neffects:\n  e:\n    model: m\n    {keys}"
    );
    let error = try_run(&spec).unwrap_err();
    (error.details().places[0].line, error.to_string())
}

#[test]
fn a_faulty_effect_is_refused_at_its_line() {
    for (keys, line, words) in [
        ("means: [Tipe]", 6, "did you mean `Type`"),
        ("means: [Treatment]", 6, "no predictor `Treatment`"),
        ("slope: log(conc)", 6, "name the column itself: `conc`"),
        ("slope: Type", 6, "no slope"),
        ("means: Type; slope: conc", 7, "both `means` and `slope`"),
        (
            "means: Type; at: {Type: [Quebeck]}",
            7,
            "did you mean `Quebec`",
        ),
        ("means: Type; at: {conc: [much]}", 7, "holds numbers"),
        ("means: Type; at: {conc: 0}", 7, "cannot be evaluated"),
        (
            "means: Type; contrasts: {reference: Ohio}",
            7,
            "no estimate `Ohio`",
        ),
        (
            "means: Type; contrasts: {gap: {Quebec: 0}}",
            7,
            "not all zero",
        ),
        ("means: Type; contrasts: pairs", 7, "`pairwise`"),
        ("slope: conc; contrasts: pairwise", 7, "only one estimate"),
        ("means: Type; groups: typical", 7, "does not apply"),
        ("means: Type; by: Type", 7, "named twice"),
    ] {
        let (got, message) = refusal(keys);
        assert!(got == line && message.contains(words), "{keys}: {message}");
    }
}

#[test]
fn inference_that_does_not_apply_is_refused() {
    for (data, models, words) in [
        (
            "penicillin",
            "m: {formula: diameter ~ (1 | plate) + (1 | sample), standard_errors: robust}",
            "are crossed",
        ),
        (
            "mcycle",
            "m: {formula: accel ~ s(times), df: kenward_roger}",
            "with a smooth",
        ),
        (
            "mtcars",
            "a: {formula: hp ~ 1}, m: {formula: mpg ~ wt, baseline: a}",
            "different outcomes",
        ),
    ] {
        let message = try_run(&format!("data: data/{data}.csv\nmodels: {{{models}}}"))
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}
