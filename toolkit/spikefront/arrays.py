"""The types of the arrays that the parts of the package hand to each other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Singles = NDArray[np.float32]
#: Numbers of samples, classes or terminals, by which other arrays are indexed.
Places = NDArray[np.intp]
Numbers = NDArray[np.integer]
Bools = NDArray[np.bool_]
#: Step numbers, in which infinity stands for no spike.
Steps = NDArray[np.float32]
