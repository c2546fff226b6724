"""MiniRocket and snnTorch on signals and events. Both come with the extra "rivals"."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import snntorch
import torch
from numpy.typing import NDArray
from snntorch import surrogate
from torch import nn

import spikefront as sf
from spikefront.signals import WIDE, wide_network
from spikefront.simulation import BATCH

#: The bins of events, and the most frames of the snnTorch network.
_FRAMES = 64
_WIDTH, _KERNEL, _BATCHES = 48, 7, 1500


def _arrays(*parts: sf.Signals | sf.Events) -> list[NDArray[np.float32]]:
    """Return each part as (samples, channels, steps): series padded with 0, and events in bins."""
    if series := [part for part in parts if isinstance(part, sf.Signals)]:
        longest = max(part.lengths.max() for part in series)
        arrays = [np.zeros((len(part), len(part.names), longest), np.float32) for part in series]
        for part, array in zip(series, arrays, strict=True):
            for place, length in enumerate(part.lengths):
                array[place, :, :length] = part.sample(place)
        return arrays
    events = [part for part in parts if isinstance(part, sf.Events)]
    names = np.unique(np.concatenate([one.names for one in events]))
    arrays = [np.zeros((len(one), len(names), _FRAMES), np.float32) for one in events]
    for one, array in zip(events, arrays, strict=True):
        frame = (one.time_ms / events[0].time_ms.max() * _FRAMES).astype(int).clip(max=_FRAMES - 1)
        np.add.at(array, (one.sample, names.searchsorted(one.names)[one.channel], frame), 1)
    return arrays


def minirocket(X: Any, y: Any, X_test: Any, y_test: Any, seed: int) -> dict[str, float]:
    """Return the test accuracy of aeon's classifier with its defaults."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    train, test = _arrays(X, X_test)
    return {"accuracy": MiniRocketClassifier(random_state=seed).fit(train, y).score(test, y_test)}


def _spikes(neuron: Any, currents: torch.Tensor) -> torch.Tensor:
    """Run a layer of snnTorch's neurons on (steps, samples, neurons)."""
    neuron.reset_mem()
    return torch.stack([neuron(current)[0] for current in currents.unbind()])


def convolutions(X: Any, y: Any, X_test: Any, y_test: Any, seed: int) -> dict[str, float]:
    """Train two layers of leaky neurons behind convolutions in time, with a readout of rates."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    parts = [torch.from_numpy(one) for one in _arrays(X, X_test)]
    parts = [nn.functional.avg_pool1d(one, math.ceil(one.shape[2] / _FRAMES)) for one in parts]
    spread, centre = torch.std_mean(parts[0], (0, 2), keepdim=True)
    train, test = ((one - centre) / (spread + 1e-6) for one in parts)
    classes, labels = np.unique(y, return_inverse=True)
    filters = [
        nn.Sequential(
            nn.Conv1d(n, _WIDTH, _KERNEL, padding="same", dilation=gap), nn.BatchNorm1d(_WIDTH)
        )
        for n, gap in ((train.shape[1], 1), (_WIDTH, 2))
    ]
    cells = [snntorch.Leaky(0.5, spike_grad=surrogate.atan()) for _ in filters]
    readout = nn.Sequential(nn.BatchNorm1d(_WIDTH), nn.Linear(_WIDTH, len(classes)))
    model = nn.ModuleList([*filters, readout])

    def logits(values: torch.Tensor) -> Any:
        for own, cell in zip(filters, cells, strict=True):
            values = _spikes(cell, own(values).permute(2, 0, 1).contiguous()).permute(1, 2, 0)
        return readout(values.mean(2))

    adam = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, 1e-2, _BATCHES)
    most = train.shape[2] // 10
    padded = nn.functional.pad(train, (most, most), "replicate")
    for shift in torch.randint(2 * most + 1, (_BATCHES,)).tolist():
        batch = torch.randint(len(train), (BATCH,))
        found = logits(padded[batch, :, shift : shift + train.shape[2]])
        adam.zero_grad()
        nn.functional.cross_entropy(
            found, torch.from_numpy(labels)[batch], label_smoothing=0.1
        ).backward()
        adam.step()
        schedule.step()
    model.eval()
    with torch.no_grad():
        right = [classes[logits(a).argmax(1)] == b for a, b in ((test, y_test), (train, y))]
    size = sum(one.numel() for one in model.parameters())
    return {"accuracy": right[0].mean(), "train_accuracy": right[1].mean(), "weights": size}


def _copy_of(
    network: sf.Network, neuron: sf.Neuron, dt_ms: float
) -> tuple[Any, Callable[..., Any]]:
    """Return the weights of a wide network of lif, and what makes its outputs' mean sums.

    A layer's terminals are one gather of delayed rows and one matrix product.
    """
    known = neuron.code.constants
    alpha, beta = (math.exp(-dt_ms / 1000 / known[name]) for name in ("tau_s", "tau_m"))
    # The share of the way to the threshold that 1 nA adds in a step.
    kick = 1e-9 * known["R"] * (beta - alpha) / (known["tau_m"] / known["tau_s"] - 1)
    kick /= known["V_th"] - known["E_L"]
    weight = torch.tensor(network.weight, dtype=torch.float32, requires_grad=True)
    source, target = (
        torch.tensor(one, dtype=torch.long) for one in (network.source, network.target)
    )
    lag = torch.tensor(np.rint(network.delay_ms / dt_ms) + 1, dtype=torch.long)
    width, longest = network.n_hidden // 2, int(lag.max())
    cell = snntorch.Synaptic(
        alpha, beta, spike_grad=surrogate.fast_sigmoid(), reset_mechanism="none"
    )

    def layer(currents: torch.Tensor) -> torch.Tensor:
        # snnTorch's own reset to zero also drops the input of the next step.
        syn = mem = torch.zeros_like(currents[0])
        spikes = []
        for current in currents.unbind():
            fired, syn, mem = cell(current, syn, mem)
            mem = mem * (1 - fired.detach())
            spikes.append(fired)
        return torch.stack(spikes)

    def sums(rows: torch.Tensor) -> torch.Tensor:
        n_steps = rows.shape[1]  # of (inputs and neurons, steps, samples)
        for first in (network.n_inputs, network.n_inputs + width):
            (own,) = torch.nonzero((target >= first) & (target < first + width), as_tuple=True)
            padded = nn.functional.pad(rows, (0, 0, longest, 0)).flatten(0, 1)
            start = source[own] * (n_steps + longest) + longest - lag[own]
            heard = padded.index_select(0, (start[:, None] + torch.arange(n_steps)).flatten())
            mixing = torch.zeros(width, len(own)).index_put(
                (target[own] - first, torch.arange(len(own))), kick * weight[own]
            )
            currents = (mixing @ heard.view(len(own), -1)).view(width, n_steps, -1)
            rows = torch.cat([rows, layer(currents.transpose(0, 1).contiguous()).transpose(0, 1)])
        reads = target >= len(rows)
        each = weight[reads, None] * rows.mean(1)[source[reads]]
        return torch.zeros(network.n_outputs, BATCH).index_add(0, target[reads] - len(rows), each).T

    return weight, sums


def training_steps() -> tuple[float, float, float]:
    """Return our CPU seconds for a step of Adam, snnTorch's, and the share of logits that agree.

    The network is the wide one from which the search for gestures starts. Our time includes making
    up the variants and, in half of the steps, the gradient by delays. snnTorch's includes neither.
    """
    torch.set_num_threads(1)
    X, y = sf.make_gestures(BATCH)
    method, rng = sf.SignalSearch(), np.random.default_rng(0)
    search: Any = method.start(X, y)
    trainer = search.genome.trainer
    network, drive = wide_network(trainer, WIDE, rng), trainer.coding.drive(sf.Signals(X))
    weight, sums = _copy_of(network[0], method.neuron, trainer.pace.dt_ms)
    rows = torch.from_numpy(drive.dense().T.copy())
    theirs = trainer.gain * sums(rows).detach().numpy()
    agreement = np.isclose(trainer.run(network, drive, rng).logits, theirs, 1e-3, 1e-4).mean()
    adam, labels = torch.optim.Adam([weight]), torch.tensor(search.training.labels)

    def their_steps(count: int) -> None:
        for _ in range(count):
            adam.zero_grad()
            nn.functional.cross_entropy(trainer.gain * sums(rows), labels).backward()
            adam.step()

    def seconds(steps: Callable[[int], Any], count: int) -> float:
        began = time.process_time()
        steps(count)
        return (time.process_time() - began) / count

    times = [
        (seconds(lambda n: trainer.trained(network, n, rng), 1200), seconds(their_steps, 20))
        for _ in range(5)
    ]
    ours, others = np.min(times, axis=0)
    return ours, others, agreement
