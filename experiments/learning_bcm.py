"""BCM makes a neuron selective for one of four patterns, if its threshold slides.

A pattern drives its own 20 of 80 inputs at 40 Hz and the others at 2 Hz, for 250 ms.
"""

import numpy as np
import pandas as pd
from common import Experiment, Floats
from common.learning import nine_in_ten, panels, seed_options, seeds

import spikefront as sf
from spikefront.learning import lone_neuron, poisson_trains
from spikefront.plots import BLUE, GREEN, GREY, INK, ORANGE

PATTERNS_HZ = np.repeat(np.where(np.eye(4), 40.0, 2.0), 20, axis=1)
PATTERN_MS = 250.0


def learn(rule: sf.BCM, presentations: int, seed: int) -> tuple[Floats, Floats]:
    """Return the rate for each pattern before and after each presentation, and the threshold."""
    rng, starts = np.random.default_rng(seed), np.arange(0, rule.duration_ms, PATTERN_MS)

    def shuffled() -> Floats:
        rates_hz = PATTERNS_HZ[rng.permutation(len(starts)) % len(PATTERNS_HZ)]
        return np.hstack(list(poisson_trains(rates_hz, PATTERN_MS, rng) + starts[:, None, None]))

    network = lone_neuron(rng.uniform(0.03, 0.06, 80) * rule.firing_weight)
    course = rule.train(network, (shuffled() for _ in range(presentations)))
    probe = rule.replace(duration_ms=2000).simulator()
    fresh = poisson_trains(PATTERNS_HZ, 2000, rng)
    rates_hz = [probe.spike_trains(network, fresh, weights=w).counts / 2 for w in course.weights]
    return np.hstack(rates_hz).T, np.array([state["theta"].mean() for state in course.state])


def main(experiment: Experiment) -> None:
    sliding = sf.BCM(neuron=experiment.args.neuron)
    # A threshold that is this slow stays at its first value.
    fixed = sliding.replace(synapse=sliding.synapse.with_parameters(tau_theta="1e9*second"))
    figure, both = panels(2)
    rows = []
    for ax, (name, rule) in zip(both, {"sliding": sliding, "fixed": fixed}.items(), strict=True):
        for seed in seeds(experiment):
            rates_hz, theta_hz = learn(rule, 2 if experiment.quick else 80, seed)
            rows.append((name, seed, *np.sort(rates_hz[-1])[[-1, -2]]))
            if seed == 0:
                seconds = np.arange(len(rates_hz)) * rule.duration_ms / 1000
                ax.set_prop_cycle(color=[BLUE, ORANGE, GREEN, GREY])
                ax.plot(seconds, rates_hz, lw=1.2)
                ax.plot(seconds[1:], theta_hz, ":", color=INK, label="threshold")
        ax.set(title=f"{name} threshold", xlabel="time (s)", ylabel="rate for each pattern (Hz)")
    both[1].legend(frameon=False)
    experiment.figure("bcm", figure)
    table = pd.DataFrame(rows, columns=["threshold", "seed", "best_hz", "second_hz"])
    table["selective"] = (table["best_hz"] >= 10) & (table["second_hz"] <= table["best_hz"] / 10)
    experiment.table("rates", table, show=True)
    claims = {
        "sliding": "A sliding threshold leaves one pattern at 10 Hz or more, ten times any other",
        "fixed": "A fixed threshold does not",
    }
    experiment.claims(
        nine_in_ten(
            claims[str(name)],
            "no figure in the review",
            own["selective"] == (name == "sliding"),
            f"on average {own['best_hz'].mean():.1f} Hz, and {own['second_hz'].mean():.1f} Hz next",
        )
        for name, own in table.groupby("threshold", sort=False)
    )


if __name__ == "__main__":
    with Experiment(seed_options(__doc__, "lif").parse_args()) as experiment:
        main(experiment)
