"""Ten seeds of the preset on cancer1, the split of Proben1 that the paper compares itself with.

The claims are on the preset, which is case 1. Case 2 is shown too, as the paper's figure has both.
--tables is a folder with cancer1-train.csv and cancer1-test.csv, whose label is the last column.
"""

from pathlib import Path

from common import Claim, figures, rules
from common.jin2007 import CASES, Study, study_options

import spikefront as sf


def main(study: Study) -> None:
    if folder := study.args.tables:
        data = sf.load_dataset(folder / "cancer1-train.csv", test=folder / "cancer1-test.csv")
    elif study.quick:
        data = sf.load_dataset("cancer")
    else:
        raise sf.SpikefrontError(
            "Give --tables, the folder of cancer1-train.csv and its test file."
        )
    runs = study.runs(data, {"case 1": {}, "case 2": {"objectives": CASES[2]}})
    study.numbers(runs)
    study.figure("cancer1", figures.training_and_test(runs))

    preset = runs["case 1"]
    merged = preset.merged.table
    study.table("merged", merged)
    error = min(merged.loc[merged["connections"] <= 6, "train_error"], default=1.0)
    study.claims(
        [
            Claim(
                "The merged training error at 6 connections is at most 4.5%",
                "target; the paper gives no figure",
                f"{error:.2%}",
                error <= 0.045,
            ),
            Claim(
                "The lowest test error on any front is at most 1.2%",
                "1.2%",
                *rules.lowest_test_error(0.012, preset),
            ),
        ]
    )


if __name__ == "__main__":
    parser = study_options(__doc__)
    parser.add_argument("--tables", type=Path, help="the folder of the two files")
    with Study(parser.parse_args()) as study:
        main(study)
