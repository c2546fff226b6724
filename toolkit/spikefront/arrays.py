"""The types of the arrays that the parts of the package hand to each other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Bools = NDArray[np.bool_]
#: Step numbers, in which infinity stands for no spike.
Steps = NDArray[np.float32]
