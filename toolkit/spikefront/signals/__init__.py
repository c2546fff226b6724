"""Classifiers of signals and spike trains: their samples, encoders, readout and search."""

from spikefront.signals.classifier import MostEvidence, SignalClassifier
from spikefront.signals.encoders import EventCoding, SeriesCoding, SignalEncoder
from spikefront.signals.events import Events, as_samples
from spikefront.signals.gestures import make_gestures
from spikefront.signals.method import SignalSearch
from spikefront.signals.series import Signals

__all__ = [
    "EventCoding",
    "Events",
    "MostEvidence",
    "SeriesCoding",
    "SignalClassifier",
    "SignalEncoder",
    "SignalSearch",
    "Signals",
    "as_samples",
    "make_gestures",
]
