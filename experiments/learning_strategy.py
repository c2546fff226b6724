"""The evolution strategy on temporal XOR and on cancer."""

from common import Experiment
from common.learning import seed_options, xor_and_table

import spikefront as sf


def main(experiment: Experiment) -> None:
    rule = sf.EvolutionStrategy(neuron=experiment.args.neuron)
    rule = rule.replace(generations=5) if experiment.quick else rule
    figure, claims = xor_and_table(experiment, rule, "cancer", least=0.96)
    experiment.figure("strategy", figure)
    experiment.claims(claims)


if __name__ == "__main__":
    with Experiment(seed_options(__doc__, "srm_alpha").parse_args()) as experiment:
        main(experiment)
