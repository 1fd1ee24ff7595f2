"""Record docs/slider.gif: lesson 05's noise slider, dragged in a real JupyterLab."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from tools.browser import Tab, chromium, serve
from tools.lessons import ROOT

LESSON, SLIDER = "05_the_correction.ipynb", "Transition noise"


def record(folder: Path) -> list[Image.Image]:
    shutil.copy(ROOT / "notebooks" / LESSON, folder)
    with serve(folder) as server, chromium() as browser:
        tab = Tab(browser, server, LESSON, (1280, 1100))
        tab.run_all()
        figure = tab.figures.filter(has_text=SLIDER).first
        frames = []
        for notch in range(9):
            with tab.new_picture(figure):
                tab.drag(figure.locator(".widget-slider").first, notch / 12)
            frames.append(Image.open(io.BytesIO(figure.screenshot())).convert("RGB"))
    return frames


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        first, *rest = record(Path(scratch))
    rest += rest[-2::-1]  # and back again
    first.save(
        ROOT / "docs/slider.gif", save_all=True, append_images=rest, duration=400, loop=0
    )
