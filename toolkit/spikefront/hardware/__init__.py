"""What a chip allows, networks that keep to it, and the ways in which chips differ."""

from spikefront.hardware.chips import Chips
from spikefront.hardware.constraints import Constraints
from spikefront.hardware.profile import Hardware, HardwareSetting, StoredHardware

__all__ = ["Chips", "Constraints", "Hardware", "HardwareSetting", "StoredHardware"]
