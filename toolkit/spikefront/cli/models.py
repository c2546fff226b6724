"""``spikefront models``."""

from argparse import Namespace

from spikefront.equations import built_in_models, read_model_file


def list_models(args: Namespace) -> None:
    """Print the name, kind and description of each built-in model, and where the files are."""
    files = built_in_models()
    models = {name: read_model_file(name) for name in files}
    width = max(map(len, models))
    for name, keys in sorted(models.items(), key=lambda model: model[1]["kind"]):
        print(f"{name:{width}}  {keys['kind']:10}  {keys['description']}")
    print(f"\nTo write your own, copy a file such as {files['srm_alpha']}")
    print("and try a neuron or a synapse with: spikefront models check FILE")
