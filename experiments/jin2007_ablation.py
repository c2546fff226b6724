"""Undo each departure from the text of Jin et al. (2007), one at a time, in case 1 on cancer."""

from typing import Any

from common import Claim, figures, rules
from common.jin2007 import Study, study_options

import spikefront as sf


def main(study: Study) -> None:
    # Weights of -10 to 40 at a threshold of 1000, in a form that suits any neuron.
    firing_weight = sf.Simulator(study.args.neuron).response.firing_weight
    literal: dict[str, dict[str, Any]] = {
        "threshold 1000": {"weight_range": (-0.01 * firing_weight, 0.04 * firing_weight)},
        "uniform start": {"uniform_start": True},
        "clones kept": {"keep_clones": True},
        "tournament survival": {"survival": "tournament"},
    }
    runs = study.runs(sf.load_dataset("cancer"), {"preset": {}, **literal})
    study.numbers(runs)
    study.figure("ablation", figures.fronts_and_hypervolumes(runs))
    study.claims(
        Claim(
            f"With {name}, the hypervolume is lower than the preset's",
            "not in the paper",
            *rules.lower(runs[name].hypervolumes, runs["preset"].hypervolumes, ".3f"),
        )
        for name in literal
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
