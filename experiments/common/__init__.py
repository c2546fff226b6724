"""What the experiment scripts share. Each file beside this folder is a script."""

import numpy as np
from numpy.typing import NDArray

from common.experiment import Claim, Experiment, formatted, options, positive

Floats = NDArray[np.float64]

__all__ = ["Claim", "Experiment", "Floats", "formatted", "options", "positive"]
