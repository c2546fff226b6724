"""Figure 8 of Jin et al. (2007): up to 15 terminals a connection, on cancer, beside single ones."""

from common import Claim, figures, rules
from common.jin2007 import Study, study_options

import spikefront as sf


def main(study: Study) -> None:
    variants = {"multiple terminals": {"multiple_terminals": True}, "single terminals": {}}
    runs = study.runs(sf.load_dataset("cancer"), variants)
    study.numbers(runs)
    study.figure("figure8", figures.training_and_test(runs))

    multiple, single = (own.best for own in runs.values())
    measured, fewer = rules.lower(multiple["connections"], single["connections"], "g")
    errors = {
        name: rules.within_a_point(multiple[column], single[column])
        for name, column in (("training", "train_error"), ("test", "test_error"))
    }
    study.claims(
        [
            Claim(
                "Best-trained networks have fewer connections with multiple terminals",
                "much fewer",
                f"{measured}; the first have {multiple['terminals'].median():g} terminals",
                fewer,
            ),
            Claim(
                "Their errors are within 1 point of those with single terminals",
                "similar performance",
                *rules.each(errors),
            ),
        ]
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
