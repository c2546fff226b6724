"""Figure 7 of Jin et al. (2007): cases 1 and 2 on diabetes. Needs the extra "diabetes"."""

from common import Claim, figures, rules
from common.jin2007 import Runs, Study, study_options


def more_spread(diabetes: Runs, cancer: Runs, column: str) -> rules.Verdict:
    wide, narrow = (100 * runs.best[column].std() for runs in (diabetes, cancer))
    return f"standard deviations {wide:.2f} and {narrow:.2f} points", wide >= 2 * narrow


def main(study: Study) -> None:
    runs, cancer = study.cases("diabetes", 1, 2), study.cases("cancer", 1, 2)
    study.numbers(runs)
    study.figure("figure7", figures.training_and_test(runs))

    under = [error < 0.2583 for own in runs.values() for error in own.chosen["test_error"]]
    study.claims(
        [
            *(
                Claim(
                    f"Best-trained networks' {name} error deviates at least twice as much on "
                    "diabetes as on cancer",
                    "a much larger discrepancy between runs",
                    *rules.each({c: more_spread(runs[c], cancer[c], column) for c in runs}),
                )
                for name, column in (("training", "train_error"), ("test", "test_error"))
            ),
            Claim(
                "In some runs the network chosen in training has a test error under 25.83%",
                "better than 25.83% in some runs",
                f"{sum(under)} of {len(under)} runs",
                any(under),
            ),
            Claim(
                "The largest network's test error is within a standard error of its front's lowest",
                "no serious overfitting",
                *rules.each({name: rules.no_overfitting(own) for name, own in runs.items()}),
            ),
        ]
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
