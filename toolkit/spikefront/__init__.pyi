from .classifier import Classifier as Classifier
from .classifier import FirstSpikeClassifier as FirstSpikeClassifier
from .coding import fit_coding as fit_coding
from .data import load_dataset as load_dataset
from .equations import Neuron as Neuron
from .equations import Synapse as Synapse
from .errors import SpikefrontError as SpikefrontError
from .estimators import FuzzySpikingClassifier as FuzzySpikingClassifier
from .estimators import ParetoSpikingClassifier as ParetoSpikingClassifier
from .evolution import Front as Front
from .evolution import Jin2007 as Jin2007
from .evolution import SparseSearch as SparseSearch
from .evolution import evolve as evolve
from .evolution import hypervolume as hypervolume
from .evolution import knee as knee
from .fuzzy import FuzzyClassifier as FuzzyClassifier
from .fuzzy import FuzzyMethod as FuzzyMethod
from .loading import load as load
from .network import Network as Network
from .simulation import Pathway as Pathway
from .simulation import Simulator as Simulator
from .simulation import random_networks as random_networks

__version__: str
