"""Long work: jobs on many cores or machines, searches that survive a crash, and run folders.

The names are listed in ``__init__.pyi`` and imported on first use, so that writing a CSV file does
not import a search.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
