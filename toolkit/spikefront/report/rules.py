"""A fuzzy classifier's rules in the form that the page draws."""

from typing import Any

from spikefront.classifier import Classifier
from spikefront.coding import Coding


def rule_base(classifier: Classifier) -> dict[str, Any] | None:
    """Return the rules, and for each input the conditions on it; None if there are no rules."""
    if not classifier.rules:
        return None
    network, names = classifier.network, classifier.names
    features: dict[tuple[str | None, str | None], dict[str, Any]] = {
        (one.column, one.category): {
            "name": one.name,
            "low": one.knots[0],
            "high": one.knots[-1],
            "conditions": [],
        }
        for one in Coding.of(classifier.coding).channels
    }
    rules = []
    for place, rule in enumerate(classifier.rules):
        for one in rule.conditions:
            field = [place, float(f"{one.centre:.10g}"), float(f"{one.width:.4g}")]
            features[one.column, one.category]["conditions"].append(field)
        ranked = sorted(rule.weights.items(), key=lambda item: -item[1])
        others = [f"{label} {weight:.2f}" for label, weight in ranked[1:] if weight >= 0.005]
        rules.append(
            {
                "name": names[network.n_inputs + place],
                "conditions": [str(one) for one in rule.conditions],
                "joint": rule.joint,
                "conclusion": classifier.classes.index(rule.conclusion),
                "weights": "; ".join([f"weight {ranked[0][1]:.2f}", *others]),
            }
        )
    return {"rules": rules, "features": list(features.values())}
