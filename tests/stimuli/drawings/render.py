"""Renders the starter pool's pictures: `python tests/stimuli/drawings/render.py [SCENE...]`.

A scene is SVG with one shorthand. <put is="walk shirt man" at="X Y SCALE TURN" in="red"/> stacks
the named shapes of parts/ at a place; a negative scale mirrors them, and `in` names colours from
palette.css. A person's origin is between the feet.
"""

import io
import re
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
PICTURES = HERE.parents[2] / "stimuli" / "starter" / "pictures"
PUT = re.compile(r'<put is="([^"]+)"(?: at="([^"]+)")?(?: in="([^"]+)")?/>')


def expand(put):
    x, y, scale, turn = [*(given := (put[2] or "").split()), *("0", "0", "1", "0")[len(given) :]]
    place = f"translate({x} {y}) rotate({turn}) scale({scale} {scale.lstrip('-')})"
    shapes = "".join(f'<use href="#{name}"/>' for name in put[1].split())
    return f'<g transform="{place}" class="{put[3] or ""}">{shapes}</g>'


def page_for(scene):
    parts = "".join(path.read_text() for path in sorted(HERE.glob("parts/*.svg")))
    html = PUT.sub(expand, scene.read_text() + parts)
    if unknown := set(re.findall(r'href="#([^"]+)"', html)) - set(re.findall(r'id="(.+?)"', html)):
        sys.exit(f"{scene.name} uses parts that do not exist: {', '.join(sorted(unknown))}")
    return f"<!doctype html><style>{(HERE / 'palette.css').read_text()}</style>{html}"


def main(names):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 720, "height": 540})
        for scene in sorted(HERE.glob("scenes/*.svg")):
            if not names or scene.stem in names:
                page.set_content(page_for(scene))
                picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
                picture.save(PICTURES / f"{scene.stem}.webp", quality=88, method=6)


if __name__ == "__main__":
    main(sys.argv[1:])
