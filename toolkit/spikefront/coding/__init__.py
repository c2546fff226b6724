"""Features to spikes, and spikes to classes."""

from spikefront.coding.categories import category_key
from spikefront.coding.channels import Channel, Coding
from spikefront.coding.columns import as_table
from spikefront.coding.readouts import Decisions, FirstToFire, NearestTarget, Readout
from spikefront.coding.schemes import SCHEMES, fit_coding

__all__ = [
    "SCHEMES",
    "Channel",
    "Coding",
    "Decisions",
    "FirstToFire",
    "NearestTarget",
    "Readout",
    "as_table",
    "category_key",
    "fit_coding",
]
