//! The diagnostics against ArviZ 0.23.4 on the same draws. `reference.py` prints the values.

use tierfit::internals::numeric::chains::Mixing;
use tierfit::internals::numeric::psis::leave_one_out;

use crate::simulate::assert_near;

/// Four autoregressive chains with logistic noise, each a little further off than the last.
fn chains(memory: f64, drift: f64, length: usize) -> Vec<f64> {
    let (mut state, mut draws) = (1_u64, Vec::new());
    for chain in [0.0, 1.0, 2.0, 3.0] {
        let mut value = 0.0;
        for _ in 0..length {
            state = state * 48_271 % 2_147_483_647;
            value = memory * value + (state as f64 / (2_147_483_647 - state) as f64).ln();
            draws.push(value * (1.0 + drift * chain) + drift * chain);
        }
    }
    draws
}

#[test]
fn rhat_and_the_effective_sizes_agree() {
    let cases = [
        (
            (0.0, 0.0, 500),
            [0.9991844387, 2096.250048, 1979.275094, 0.04070760569],
        ),
        (
            (0.9, 0.0, 500),
            [1.021274583, 128.1652996, 196.9558153, 0.3600525384],
        ),
        (
            (-0.5, 0.0, 301),
            [1.001538546, 3473.590135, 1208.823883, 0.03634841474],
        ),
        (
            (0.5, 0.6, 200),
            [1.091822893, 269.4804885, 350.7096018, 0.2640196328],
        ),
        (
            (0.99, 0.0, 20),
            [2.365290871, 7.906062551, 21.18270079, 2.654868137],
        ),
    ];
    for (case, wanted) in cases {
        let Mixing {
            rhat,
            ess_bulk,
            ess_tail,
            mcse,
        } = Mixing::of(&chains(case.0, case.1, case.2), 4).unwrap();
        for (got, want) in [rhat, ess_bulk, ess_tail, mcse].into_iter().zip(wanted) {
            assert_near(got, want, 1e-7 * want, case);
        }
    }
}

#[test]
fn leave_one_out_agrees() {
    let cases = [
        ((0.0, 0.1), (-0.01797425713, 0.2655897495)),
        ((2.0, 0.2), (-2.504997724, 0.7472627282)),
        ((4.0, 0.5), (-24.6823411, 3.214560667)),
    ];
    for ((outcome, spread), want) in cases {
        let log_density = |draw: f64| -0.5 * (outcome - spread * draw).powi(2);
        let tierfit::internals::numeric::psis::LeftOut { elpd, pareto_k: k } = leave_one_out(
            &mut chains(0.0, 0.0, 500)
                .into_iter()
                .map(log_density)
                .collect::<Vec<_>>(),
        );
        assert_near(elpd, want.0, 1e-7, outcome);
        assert_near(k, want.1, 1e-7, outcome);
    }
}
