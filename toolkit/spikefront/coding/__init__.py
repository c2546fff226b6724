"""Encoders, from samples to spikes, and readouts, from spikes to classes."""

from spikefront.coding.categories import category_key
from spikefront.coding.channels import Channel, Coding
from spikefront.coding.columns import as_table
from spikefront.coding.encoder import Encoder, Samples
from spikefront.coding.rates import RateCoding, regular_trains
from spikefront.coding.readouts import Decisions, FirstToFire, MostSpikes, NearestTarget, Readout
from spikefront.coding.schemes import SCHEMES, fit_coding

__all__ = [
    "SCHEMES",
    "Channel",
    "Coding",
    "Decisions",
    "Encoder",
    "FirstToFire",
    "MostSpikes",
    "NearestTarget",
    "RateCoding",
    "Readout",
    "Samples",
    "as_table",
    "category_key",
    "fit_coding",
    "regular_trains",
]
