"""Lower a network's loss by damped Gauss-Newton steps on its weights and delays."""

import numpy as np

from spikefront.arrays import Floats
from spikefront.evolution.sparse.landscape import DAMPING, Point

#: Refinement ends when a step promises less than this share of the loss.
_TOLERANCE = 1e-3
#: In long training: the range of the damping, and the factor by which a step may raise the loss.
_FIRST_DAMPING, _LAST_DAMPING, _SLACK = 0.3, 30, 1.15


def refined(point: Point, n_steps: int) -> Point:
    """Take up to `n_steps` cheap steps.

    One is kept only if the simulated loss falls, so a rough gradient does no harm.
    """
    best, damping = point, DAMPING
    for _ in range(n_steps if point.loss < np.inf else 0):
        step = best.local.step(damping)
        if -step @ best.local.slope < _TOLERANCE * best.loss:
            break
        tried = point.landscape.at(best.moved(step))
        best, damping = (tried, damping / 4) if tried.loss < best.loss else (best, damping * 8)
    return best


def trained(point: Point, n_steps: int) -> Point:
    """Like `refined`, for a long way.

    A step may raise the loss a little: whole time steps make it too rough to only fall.
    """
    best, damping = point, _FIRST_DAMPING
    for _ in range(n_steps if point.loss < np.inf else 0):
        tried = point.landscape.at(point.moved(point.local.step(damping)))
        if tried.loss > _SLACK * point.loss:
            damping *= 3
        else:
            point, damping = tried, damping * (0.8 if tried.loss < best.loss else 1.25)
        best = min(best, point, key=lambda one: one.loss)
        if damping > _LAST_DAMPING:
            break
    return best


def rounded(point: Point) -> Point:
    """Weights go to their grid where the model of the loss says that it hurts least."""
    landscape, top_level = point.landscape, point.landscape.constraints.top_level
    if top_level is None or point.loss == np.inf or landscape.gate_weights:
        return landscape.within(point.network, point)

    def on_grid(start: Point, step: Floats, damping: float) -> Point:
        return landscape.within(start.moved(start.local.on_grid(step, top_level, damping)))

    best = on_grid(point, np.zeros(2 * len(point.network.weight)), DAMPING)
    if not (1 + _TOLERANCE) * point.loss < best.loss < np.inf:
        return best
    tried = on_grid(best, best.local.step(4 * DAMPING), 4 * DAMPING)
    return tried if tried.loss < best.loss else best
