"""Install the browsers and drivers that the report's tests lack, from Debian and conda-forge.

Where that is not possible, Selenium downloads them itself when the tests start.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

DEBIAN = {"chromium": "chromium", "chromedriver": "chromium-driver", "firefox": "firefox-esr"}

missing = [package for program, package in DEBIAN.items() if not shutil.which(program)]
if missing and shutil.which("apt-get") and os.geteuid() == 0:
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    subprocess.run(["apt-get", "update", "-qq"], check=False)
    subprocess.run(["apt-get", "install", "-qq", "--no-install-recommends", *missing], check=False)

# Debian has no geckodriver.
if not shutil.which("geckodriver") and shutil.which("micromamba"):
    own = Path(sys.prefix, "geckodriver")
    create = ["micromamba", "create", "-qy", "-p", str(own), "-c", "conda-forge", "geckodriver"]
    subprocess.run(create, check=True)
    shutil.copy(own / "bin" / "geckodriver", Path(sys.executable).parent)
