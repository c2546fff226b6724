"""The annotations with which records hold models, networks and pathways."""

from typing import Annotated, Any

import pydantic

from spikefront import limits
from spikefront.equations import Model, Neuron, Synapse
from spikefront.network import Network
from spikefront.records import Record, held_as
from spikefront.simulation import Pathway


def _stored_model(kind: type[Model]) -> Any:
    def read(value: Any) -> Model:
        if not isinstance(value, dict):
            return kind.load(value)
        keys = dict(value)
        return kind.from_dict(keys, origin=str(keys.pop("name", kind.KIND)))

    return held_as(read, lambda model: {"name": model.name, **model.to_dict()})


StoredNeuron = Annotated[Neuron, _stored_model(Neuron)]
StoredSynapse = Annotated[Synapse, _stored_model(Synapse)]
StoredChain = Annotated[
    tuple[StoredSynapse, ...], pydantic.Field(max_length=limits.CHAINED_MODELS.most)
]
StoredNetwork = Annotated[
    Network, held_as(lambda v: v if isinstance(v, Network) else Network(**v), Network.to_dict)
]


class StoredPathway(Record):
    """The synapse models on consecutive terminals of a network."""

    models: StoredChain
    #: The first terminal, and the one after the last.
    terminals: tuple[pydantic.NonNegativeInt, pydantic.NonNegativeInt]
    #: The parameters that each of these terminals holds for itself, in SI units.
    values: dict[str, tuple[float, ...]] = pydantic.Field(default_factory=dict)

    @property
    def pathway(self) -> Pathway:
        """The form that the simulator takes."""
        return Pathway(self.models, slice(*self.terminals), self.values)
