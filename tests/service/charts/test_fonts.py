"""A PNG shows a caller's labels in any script, given the fonts that the image installs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCKERFILE = Path(__file__).parents[3] / "Dockerfile"
# A missing letter is drawn as a box, so two words of one length then look the same.
PAIRS = {
    "Chinese": ("欺诈", "正常"),
    "Japanese": ("ねこ", "いぬ"),
    "Korean": ("사기", "정상"),
    "Arabic": ("سليم", "مريض"),
    "Devanagari": ("जल", "थल"),
    "Thai": ("แมว", "หมา"),
    "Cyrillic": ("кот", "лис"),
}
SCRIPTS_TOLD_APART = f"""
from tauwise.charts.drawing import PNG, draw
from tauwise.charts.parts import Chart, along

def picture(word):
    chart = Chart(along(""), along(""))
    chart.add("text", "text", "rows", [{{"text": word}}], x=0, align="left")
    return draw(chart.spec("", "", width=60, height=20) | {{"autosize": "none"}}, PNG)

print(*(script for script, (a, b) in {PAIRS!a}.items() if picture(a) != picture(b)))
"""


def scripts_drawn_with(packages, folder):
    """In a process that sees the fonts of these Debian packages, and no others."""
    (folder / "fonts").mkdir()
    for package in packages:
        listing = subprocess.run(["dpkg", "-L", package], capture_output=True, text=True)
        if listing.returncode:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{package} is not installed")
        for font in re.findall(r"^.+\.(?:tt[fc]|otf)$", listing.stdout, re.MULTILINE):
            (folder / "fonts" / Path(font).name).symlink_to(font)
    (folder / "fonts.conf").write_text(f"<fontconfig><dir>{folder}/fonts</dir></fontconfig>")
    environment = os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}
    command = [sys.executable, "-c", SCRIPTS_TOLD_APART]
    return subprocess.check_output(command, env=environment, text=True).split()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("dpkg"), reason="the image's fonts are Debian's")
@pytest.mark.parametrize(("as_the_image", "drawn"), [(False, ["Cyrillic"]), (True, list(PAIRS))])
def test_other_scripts_need_the_images_fonts(as_the_image, drawn, tmp_path):
    packages = set(re.findall(r"\bfonts-[a-z-]+", DOCKERFILE.read_text())) if as_the_image else ()
    assert scripts_drawn_with(packages, tmp_path) == drawn
