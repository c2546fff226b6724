"""Ordinary classifiers to set beside the default search, each trained until it converges.

Each takes standardised training rows, their class numbers and test rows. It returns the test
predictions and its size: its weights without biases, or the splits of its trees.
"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import spikefront as sf
from common import Floats

Result = tuple[NDArray[np.intp], float]

#: So many that a solver stops by its own tolerance. If it does not, its warning is shown.
ITERATIONS = 100_000
#: The sizes at which methods are compared, and the largest that is tried.
SIZES, _LARGEST = (5, 10, 20, 40, 80, 160), 260


def mlp(X: Floats, y: Any, X_test: Floats, seed: int) -> Result:
    """scikit-learn's MLP with its defaults, but for the limit on iterations."""
    model = MLPClassifier(max_iter=ITERATIONS, random_state=seed).fit(X, y)
    return model.predict(X_test), sum(layer.size for layer in model.coefs_)


def mlp_on_chips(X: Floats, y: Any, X_test: Floats, seed: int, chip: sf.Hardware) -> Result:
    """A small MLP that is trained through the chip's rounding and mismatch, with a scale a layer.

    Each step is taken on a new chip and applied to the unrounded weights. Training ends once 50
    steps no longer lower the mean loss, five times. The predictions are (chips, test rows).
    """
    rng, classes = np.random.default_rng(seed), np.unique(y)
    model = MLPClassifier((16,), learning_rate_init=0.01, batch_size=len(X), random_state=seed)
    layers = model.partial_fit(X, y, classes=classes).coefs_
    exact = [layer.copy() for layer in layers]

    def put_on_a_chip() -> None:
        for layer, weights in zip(layers, exact, strict=True):
            layer[:] = weights
            if chip.weight_bits:
                scale = np.abs(weights).max() / (2 ** (chip.weight_bits - 1) - 1)
                layer[:] = np.rint(weights / scale) * scale
            layer *= rng.normal(1, chip.weight_mismatch, layer.shape)

    lowest, idle = np.inf, 0
    while idle < 5:
        for _ in range(50):
            put_on_a_chip()
            before = [layer.copy() for layer in layers]
            model.partial_fit(X, y)
            for weights, new, old in zip(exact, layers, before, strict=True):
                weights += new - old
        loss = np.mean(model.loss_curve_[-50:])
        lowest, idle = (loss, 0) if loss < lowest - 1e-3 else (lowest, idle + 1)
    answers = []
    for _ in range(50):
        put_on_a_chip()
        answers.append(model.predict(X_test))
    return np.array(answers), sum(layer.size for layer in layers)


def boosted_trees(X: Floats, y: Any, X_test: Floats, seed: int) -> Result:
    """scikit-learn's boosted trees with their defaults. Their size has no public count."""
    model = HistGradientBoostingClassifier(random_state=seed).fit(X, y)
    return model.predict(X_test), np.nan


def logistic_log_loss(X: Floats, y: Any, X_test: Floats, y_test: Any) -> float:
    """The held-out log loss of scikit-learn's logistic regression with its defaults."""
    model = LogisticRegression(max_iter=ITERATIONS).fit(X, y)
    return float(log_loss(y_test, model.predict_proba(X_test), labels=model.classes_))


def trees(X: Floats, y: Any, X_test: Floats, seed: int) -> list[Result]:
    """Decision trees with more and more splits, each better in cross-validation than the last."""
    leaves = np.unique([*np.geomspace(2, _LARGEST, 20).astype(int), *np.add(SIZES, 1)])
    settings = [{"max_leaf_nodes": count} for count in leaves]
    model = DecisionTreeClassifier(random_state=seed)
    return _path(model, settings, lambda tree: tree.get_n_leaves() - 1, X, y, X_test)


def sparse_logistic(X: Floats, y: Any, X_test: Floats, seed: int) -> list[Result]:
    """The same for L1 logistic regressions with weaker and weaker penalties."""
    settings = [{"alpha": alpha} for alpha in len(X) / np.geomspace(2, 2000, 30)]
    # The default solver fails outright on some tables, such as page-blocks.
    model = LogisticRegression(
        l1_ratio=1, solver="saga", max_iter=ITERATIONS, random_state=seed, warm_start=True
    )
    return _path(model, settings, lambda line: int(np.count_nonzero(line.coef_)), X, y, X_test)


def _path(
    model: Any,
    settings: list[dict[str, Any]],
    size: Callable[[Any], int],
    X: Floats,
    y: Any,
    X_test: Floats,
) -> list[Result]:
    """Fit each setting in turn, until the model is too large or has long stopped improving."""
    folds = [(clone(model), *rows) for rows in StratifiedKFold(3).split(X, y)]
    path: list[Result] = []
    best, idle = 0.0, 0
    for own in settings:
        if size(model.set_params(**own).fit(X, y)) > _LARGEST or idle == 10:
            break
        score = sum(m.set_params(**own).fit(X[a], y[a]).score(X[b], y[b]) for m, a, b in folds)
        idle += size(model) > 0
        if score >= best:
            path.append((model.predict(X_test), int(size(model))))
            best, idle = score, idle * (score == best)
    return path


def neat_python(X: Floats, y: Any, X_test: Floats, seed: int, seconds: float) -> Result:
    """neat-python on the cross-entropy, for `seconds` of CPU time.

    Its networks are evaluated on all rows at once with NumPy, many times faster than by its own
    ``activate``, and their outputs are linear.
    """
    import neat  # from the extra "benchmark"

    sizes = {"n_inputs": X.shape[1], "n_outputs": y.max() + 1}
    with tempfile.TemporaryDirectory() as folder:
        text = Path(__file__).with_name("neat.cfg").read_text().format(seed=seed, **sizes)
        (path := Path(folder, "neat.cfg")).write_text(text)
        parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        config = neat.Config(neat.DefaultGenome, *parts, str(path))

    def run(genome: Any, columns: Floats) -> tuple[Floats, int]:
        network, zero = neat.nn.FeedForwardNetwork.create(genome, config), 0 * columns[0]
        values, size = dict(zip(network.input_nodes, columns, strict=True)), 0
        for node, _, _, bias, _, links in network.node_evals:
            total = sum((values[source] * weight for source, weight in links), zero + bias)
            values[node] = total if node in network.output_nodes else np.tanh(total)
            size += len(links)
        return np.array([values.get(node, zero) for node in network.output_nodes]), size

    def score(genomes: list[Any], _: Any) -> None:
        for _, genome in genomes:
            logits = log_softmax(run(genome, columns)[0], axis=0)
            genome.fitness = float(logits[y, np.arange(len(y))].mean())

    columns, state, deadline = X.T.copy(), random.getstate(), time.process_time() + seconds
    population = neat.Population(config)
    best = population.run(score, 1)
    while time.process_time() < deadline:
        best = population.run(score, 1)
    random.setstate(state)
    logits, size = run(best, X_test.T)
    return logits.argmax(axis=0), size
