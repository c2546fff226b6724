"""SpikeProp on temporal XOR, from a random and from a silent start, and on iris."""

import numpy as np
import pandas as pd
from common import Experiment
from common.learning import nine_in_ten, seed_options, seeds, xor_and_table

import spikefront as sf
from spikefront.learning import temporal_xor


def main(experiment: Experiment) -> None:
    rule = sf.SpikeProp(neuron=experiment.args.neuron)
    rule = rule.replace(updates=20) if experiment.quick else rule
    figure, claims = xor_and_table(experiment, rule, "iris", least=0.95)
    experiment.figure("spikeprop", figure)

    input_ms, target_ms = temporal_xor()
    worst_ms = []
    for seed in seeds(experiment):
        start = rule.network(3, 1, seed)
        silent = start.replace(weight=start.weight / 100)
        network = rule.train(silent, input_ms, target_ms, seed).network
        before, after = rule.simulator().first_spikes([silent, network], input_ms)
        assert np.isnan(before).all()
        worst_ms.append(np.nan_to_num(np.abs(after - target_ms), nan=np.inf).max())
    experiment.table("silent", pd.DataFrame({"seed": seeds(experiment), "worst_ms": worst_ms}))
    recovery = nine_in_ten(
        "A network that starts silent learns XOR to within 1 ms",
        "not in the review",
        np.less_equal(worst_ms, 1),
        f"the worst is {max(worst_ms):.1f} ms off",
    )
    experiment.claims([*claims, recovery])


if __name__ == "__main__":
    with Experiment(seed_options(__doc__, "srm_alpha").parse_args()) as experiment:
        main(experiment)
