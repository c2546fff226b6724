"""``spikefront models check``."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from spikefront import plots
from spikefront.cli import agreement, output
from spikefront.equations import Model, Neuron, Synapse, read_model_file
from spikefront.errors import ModelError
from spikefront.evolution.sparse.cost import refinement_seconds
from spikefront.evolution.sparse.timing import Timing
from spikefront.simulation import Simulator

#: The share of spikes that the backends must place on the same step.
_AGREEMENT = 0.999


def check(args: Namespace) -> None:
    """Check a model's names and units, measure it if it is a neuron, and compare both backends."""
    if read_model_file(args.file).get("kind") == Synapse.KIND:
        synapse, simulator = Synapse.load(args.file), Simulator("srm_alpha")
        _say("model", f"{synapse.origin}, a synapse, tried between srm_alpha neurons")
        _say_noise(synapse)
        compare = partial(agreement.of_synapse, synapse.without_noise(), simulator.neuron)
    else:
        neuron = Neuron.load(args.file)
        simulator = Simulator(neuron, agreement.duration_ms(neuron))
        usual = Path(f"{simulator.neuron.name}-response.png")
        picture = args.out or (usual if args.force else output.free_name(usual, "plot"))
        _measure(simulator, picture, args.force)
        compare = partial(agreement.of_neuron, simulator.noise_free.neuron)
    if not simulator.is_compiled:
        _say("backends", "not compared, because only stock Brian2 can run here")
        return
    same, total, remark = compare()
    if not total:
        _say("backends", f"no neuron fired in either, so no spikes were compared{remark}")
        return
    _say("backends", f"{same:,} of {total:,} spikes on the same step ({same / total:.2%}){remark}")
    if same < _AGREEMENT * total:
        raise ModelError(
            f"{args.file}: the backends agree on fewer than {_AGREEMENT:.1%} of spikes. The model "
            "may be chaotic or stiff: choose another method, or use --backend brian2."
        )


def _measure(simulator: Simulator, picture: Path, force: bool) -> None:
    neuron, response = simulator.neuron, simulator.response
    unit = "" if neuron.weight_unit == "1" else f" {neuron.weight_unit}"
    _say("model", f"{neuron.origin}, a neuron")
    _say("method", f"{neuron.code.method}, in steps of {simulator.clock.dt_ms:g} ms")
    _say_noise(neuron)
    if integer := simulator.integer:
        _say("state", "stays whole" + ("" if integer.rounds_weights else " if the weights are"))
    _say("firing weight", f"{response.firing_weight:.4g}{unit}, the weakest input that fires it")
    _say("response time", f"{response.response_ms:.4g} ms after an input 10% stronger")
    if simulator.is_compiled:
        _say_search(neuron)
    with output.writing(picture, "plot", force):
        plots.write(picture, plots.plot_response, simulator.noise_free)
    _say("plot", picture)


def _say_search(neuron: Neuron) -> None:
    timing = Timing.of(neuron, neuron.dt_ms, "compiled")
    clock = timing.simulator.clock
    _say("search", f"inputs within {timing.window_ms:g} ms, in steps of at most {clock.dt_ms:g} ms")
    if timing.gate_weights:
        _say("networks", "gates, since an input fires it at once or never; they tend to be larger")
    usual = Timing.of(Neuron.load("srm_alpha"), None, "compiled")
    ratio = refinement_seconds(timing) / refinement_seconds(usual)
    _say("cost", f"about {float(f'{ratio:.2g}'):g} times that of srm_alpha for each network")


def _say_noise(model: Model) -> None:
    if model.is_noisy:
        _say("noise", "it has some, which is left out of all that follows")


def _say(what: str, text: object) -> None:
    print(f"{what + ':':15}{text}", flush=True)
