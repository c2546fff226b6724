"""What the experiment scripts share. Each file beside this folder is a script."""

from common.experiment import Claim, Experiment, options, positive

__all__ = ["Claim", "Experiment", "options", "positive"]
