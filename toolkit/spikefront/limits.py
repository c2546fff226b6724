"""The largest inputs that spikefront accepts. Each is checked before memory is allocated."""

from dataclasses import dataclass

from spikefront.errors import LimitError


@dataclass(frozen=True)
class Limit:
    """The most that is accepted of something."""

    most: int
    what: str

    def check(self, amount: float, where: object = None) -> None:
        """Raise `LimitError` if `amount` is past the limit. `where` opens the message."""
        if amount > self.most:
            prefix = "" if where is None else f"{where}: "
            raise LimitError(f"{prefix}{amount:,.0f} {self.what}; the limit is {self.most:,}.")


TABLE_BYTES = Limit(4_000_000_000, "bytes in a table file")
ROWS = Limit(20_000_000, "rows")
FEATURES = Limit(20_000, "features")
CLASSES = Limit(1_000, "classes")
STEPS = Limit(100_000_000, "time steps")
FIRST_SPIKE_STEPS = Limit(2_000_000, "time steps in a first-spike simulation")
NEURONS = Limit(100_000, "neurons in a network")
TERMINALS = Limit(10_000_000, "terminals in a network")
POPULATION = Limit(100_000, "individuals in a population")
STRATEGY_TERMINALS = Limit(1_000, "terminals in a network for the evolution strategy")
RUNS = Limit(10_000, "independent searches in a run")
FOLDS = Limit(1_000, "folds in all repeats of a comparison")
GENES = Limit(50_000_000, "possible connections in a population of the preset")
RESULT_VALUES = Limit(2_000_000_000, "values in one simulation's result")
MODEL_BYTES = Limit(20_000, "bytes in a model")
MODEL_VARIABLES = Limit(32, "variables in a model")
CHAINED_MODELS = Limit(8, "synapse models in a pathway")
PATHWAYS = Limit(32, "pathways in a network")
STORED_BYTES = Limit(1_000_000_000, "bytes in a stored file")
READINGS = Limit(1_000_000_000, "readings in signals")
EVENTS = Limit(200_000_000, "events")
CHANNELS = Limit(40_000, "channels")
SIGNAL_STEPS = Limit(20_000, "time steps in one sample of a signal network")
SIGNAL_TERMINALS = Limit(20_000, "terminals in a signal network")
