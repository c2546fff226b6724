"""Figures 5 and 6 of Jin et al. (2007): the networks of figures 3 and 4, plotted by RMSE."""

from common import Claim, figures, rules
from common.jin2007 import Runs, Study, study_options


def rmse_stays_low(runs: Runs) -> rules.Verdict:
    ratio = (runs.largest["test_rmse_ms"] / runs.lowest("test_rmse_ms")).median()
    return f"{ratio:.2f} times", ratio <= 1.1


def main(study: Study) -> None:
    counted, summed = study.cases("cancer", 1, 2), study.cases("cancer", 3, 4)
    runs = counted | summed
    study.numbers(runs)
    study.figure("figure5", figures.training_and_test(counted, fit="rmse_ms"))
    study.figure("figure6", figures.training_and_test(summed, size="delays_ms", fit="rmse_ms"))

    rmse = {name: own.lowest("train_rmse_ms") for name, own in runs.items()}
    pairs = ("case 1", "case 2"), ("case 3", "case 4")
    study.claims(
        [
            Claim(
                "Minimising error or RMSE gives a lowest training RMSE (ms) within 1.25 times",
                "not much difference",
                *rules.each(
                    {f"{a} and {b}": rules.within_factor(1.25, rmse[a], rmse[b]) for a, b in pairs}
                ),
            ),
            Claim(
                "The largest network's test error is within a standard error of its front's lowest",
                "no overfitting in any case",
                *rules.each({name: rules.no_overfitting(own) for name, own in runs.items()}),
            ),
            Claim(
                "The largest network's test RMSE is within 1.1 times its front's lowest",
                "no overfitting in any case",
                *rules.each({name: rmse_stays_low(own) for name, own in runs.items()}),
            ),
        ]
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
