"""Make sure that the browser tests have a Chromium: the one on PATH, Debian's or Playwright's."""

import os
import shutil
import subprocess
import sys


def install_with_apt() -> bool:
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        return False
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(["apt-get", "update", "-qq"], env=environment, check=False)
    install = ["apt-get", "install", "-qq", "--no-install-recommends", "chromium"]
    return subprocess.run(install, env=environment, check=False).returncode == 0


if not (shutil.which("chromium") or shutil.which("chromium-browser") or install_with_apt()):
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
