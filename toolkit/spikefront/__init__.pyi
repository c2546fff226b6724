from .equations import Neuron as Neuron
from .errors import SpikefrontError as SpikefrontError
from .network import Network as Network
from .simulation import Simulator as Simulator

__version__: str
