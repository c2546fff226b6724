"""Classifiers of signals and spike trains: their samples, encoders, readout and search.

The names are listed in ``__init__.pyi`` and imported on first use, so that predicting does not
import a search.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
