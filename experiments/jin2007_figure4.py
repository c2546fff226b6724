"""Figure 4 of Jin et al. (2007): error (case 3) or RMSE (case 4) against summed delays."""

from common import Claim, figures, rules
from common.jin2007 import Study, study_options


def main(study: Study) -> None:
    counted, summed = study.cases("cancer", 1, 2), study.cases("cancer", 3, 4)
    study.numbers(counted | summed)
    study.figure("figure4", figures.training_and_test(summed, size="delays_ms"))

    claims = []
    for first, second in zip(counted, summed, strict=True):
        one, other = counted[first].best, summed[second].best
        errors = {
            name: rules.within_a_point(one[column], other[column])
            for name, column in (("training", "train_error"), ("test", "test_error"))
        }
        claims += [
            Claim(
                f"Best-trained networks of {first} and {second} are within 1 point in error",
                "quite similar performance",
                *rules.each(errors),
            ),
            Claim(
                f"Their connections in {first} and {second} are within 1.5 times of each other",
                "comparable complexity",
                *rules.within_factor(1.5, one["connections"], other["connections"]),
            ),
        ]
    study.claims(claims)


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
