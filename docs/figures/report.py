"""Take the manual's picture of a report. It needs Chromium, its driver and Selenium."""

import io
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from selenium import webdriver

WIDTH, HEIGHT = 940, 1260
#: The run, the element at which a part of the picture begins, its place and its height.
PARTS = [
    ("wine", "body", (0, 0), HEIGHT),
    ("wine", "section:has(#effects)", (WIDTH, 10), 340),
    ("gestures", "section:has(#activity)", (WIDTH, 366), HEIGHT - 366),
]

options = webdriver.ChromeOptions()
flags = f"headless hide-scrollbars window-size={WIDTH},3200 disable-background-networking"
for flag in [*flags.split(), "disable-component-update"] + ["no-sandbox"] * (os.geteuid() == 0):
    options.add_argument(f"--{flag}")
service = webdriver.ChromeService(shutil.which("chromedriver"))
picture = Image.new("RGB", (2 * WIDTH, HEIGHT), "#f4f6f8")
with tempfile.TemporaryDirectory() as folder, webdriver.Chrome(options, service) as browser:
    for run in (["wine"], ["gestures", "--max-terminals", "120"]):
        subprocess.run(["spikefront", "evolve", *run], cwd=folder, check=True)
    for name, element, place, height in PARTS:
        browser.get(Path(folder, "runs", name, "report.html").as_uri())
        top = browser.find_element("css selector", element).location["y"]
        page = Image.open(io.BytesIO(browser.get_screenshot_as_png()))
        picture.paste(page.crop((0, top, WIDTH, top + height)), place)
picture.save(Path(__file__).with_suffix(".png"), optimize=True)
