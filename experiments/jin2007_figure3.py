"""Figure 3 of Jin et al. (2007): error (case 1) or RMSE (case 2) against connections, on cancer."""

from common import Claim, figures, rules
from common.jin2007 import Study, study_options


def main(study: Study) -> None:
    runs = study.cases("cancer", 1, 2)
    study.numbers(runs)
    study.figure("figure3", figures.training_and_test(runs))

    by_error, by_rmse = runs.values()
    knee = by_error.merged.table.iloc[by_error.merged.knee]
    spread = by_error.best["train_error"].std()
    study.claims(
        [
            Claim(
                "The knee of case 1's merged training front lies at 3 to 7 connections",
                "about 5",
                f"{knee['connections']:g} connections, at {knee['train_error']:.2%}",
                3 <= knee["connections"] <= 7,
            ),
            Claim(
                "The lowest test error on any front is at most 1.2%",
                "1.2%",
                *rules.lowest_test_error(0.012, by_error, by_rmse),
            ),
            Claim(
                "Best-trained networks have a lower training error in case 1 than in case 2",
                "smaller errors in case 1",
                *rules.lower(by_error.best["train_error"], by_rmse.best["train_error"]),
            ),
            Claim(
                "Best-trained networks have a lower test error in case 1 than in case 2",
                "also true on the test data",
                *rules.lower(by_error.best["test_error"], by_rmse.best["test_error"]),
            ),
            Claim(
                "A run's largest network has fewer connections in case 1 than in case 2",
                "more complex networks under RMSE",
                *rules.lower(by_error.largest["connections"], by_rmse.largest["connections"], "g"),
            ),
            Claim(
                "Over case 1's runs, the lowest training error deviates by at most 1 point",
                "runs do not vary much",
                f"standard deviation {100 * spread:.2f} points",
                spread <= 0.01,
            ),
        ]
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
