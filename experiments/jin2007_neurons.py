"""Compare the fronts of all built-in neurons by hypervolume, in case 1 on cancer.

The others are judged against --neuron, which may be a model file of your own.
"""

import pandas as pd
from common import Claim, figures, rules
from common.jin2007 import Study, study_options

import spikefront as sf
from spikefront.equations import built_in_models, read_model_file


def main(study: Study) -> None:
    built_in = [name for name in built_in_models() if read_model_file(name)["kind"] == "neuron"]
    reference, *others = dict.fromkeys([study.args.neuron, *built_in])
    variants = {name: {"neuron": name} for name in (reference, *others)}
    runs = study.runs(sf.load_dataset("cancer"), variants)
    study.numbers(runs)
    study.figure("neurons", figures.fronts_and_hypervolumes(runs))

    volumes = pd.DataFrame({name: own.hypervolumes for name, own in runs.items()})
    study.table("hypervolumes", volumes.describe().T.reset_index(names="neuron"), show=True)
    study.claims(
        Claim(
            f"The hypervolumes of {name} and {reference} are within 1.1 times of each other",
            "not in the paper",
            *rules.within_factor(1.1, volumes[name], volumes[reference]),
        )
        for name in others
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
