"""Finding a Chromium for the browser tests. Run as a module, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

SHELL = "chromium-headless-shell"  # with no window to draw, it takes about half the processor time
NAMES = (SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
# Software WebGL, so that the 3D view draws the same with or without a GPU. The rest of a page is quicker without it.
WEBGL = ("--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing")


def find_chromium(playwright):
    names = (os.environ.get("BLOCKTALK_CHROMIUM"), *NAMES, MAC_CHROME, playwright.chromium.executable_path)
    return next((path for name in names if name and (path := shutil.which(name))), None)


def install_chromium():
    """Debian's package where we may install it, and otherwise Playwright's own download."""
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        command = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", SHELL, "fonts-inter"]
        if subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False).returncode == 0:
            return
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)


if __name__ == "__main__":
    with sync_playwright() as driver:
        if not find_chromium(driver):
            install_chromium()
        if not find_chromium(driver):
            sys.exit("No Chromium could be found or installed. Install one, or name it in BLOCKTALK_CHROMIUM.")
