"""Fuzzy spiking networks: receptive fields as conditions, hidden neurons as rules."""

from spikefront.fuzzy.classifier import FuzzyClassifier
from spikefront.fuzzy.clustering import Clustering
from spikefront.fuzzy.design import Design, RuleBase
from spikefront.fuzzy.hebbian import Learning, ModifiedHebbian, TeacherHebbian
from spikefront.fuzzy.rules import Condition, Rule, Rules
from spikefront.fuzzy.search import FuzzyMethod

__all__ = [
    "Clustering",
    "Condition",
    "Design",
    "FuzzyClassifier",
    "FuzzyMethod",
    "Learning",
    "ModifiedHebbian",
    "Rule",
    "RuleBase",
    "Rules",
    "TeacherHebbian",
]
