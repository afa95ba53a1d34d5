"""Makes the manual's pictures from the real app: `python -m docs.pictures.make [NAME...]`.

Each page or guide defines its pictures in a file in `definitions/`. Without names, all of them are
made. It needs Chromium, ImageMagick and the font DejaVu Sans Mono. With `--text`, it only prints
the screens.
"""

import asyncio
import html
import os
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

import click
from playwright.sync_api import sync_playwright
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from atlabel.services.demo import DemoRequest, prepare_demo
from atlabel.tui.themes import DARK_COLOURS
from docs.pictures.picture import FOLDER, Picture, all_pictures, screen_of

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
STYLE = """
main { display: inline-block; padding: 6px; background: #121212; color: #e0e0e0 }
div { display: flex; font: 15px/18px "DejaVu Sans Mono"; white-space: pre }
span { height: 18px; flex: none }
"""


def cells(segment: Segment) -> str:
    """Return HTML with one box for each character, so that the columns align as in a terminal."""
    style = html.escape((segment.style or Style()).get_html_style(DARK_COLOURS))
    return "".join(
        f'<span style="width: {9 * cell_len(char)}px; {style}">{html.escape(char)}</span>'
        for char in segment.text
    )


def write_pictures(screens: dict[str, list[Strip]]) -> None:
    """Draw each screen in Chromium, and save it with few colours, which keeps the file small."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page(viewport={"width": 2000, "height": 1200})
        for name, lines in screens.items():
            rows = "".join(f"<div>{''.join(map(cells, line))}</div>" for line in lines)
            page.set_content(f"<style>{STYLE}</style><main>{rows}</main>")
            path = FOLDER / f"{name}.png"
            convert = ["convert", "png:-", "-strip", "+dither", "-colors", "255", f"png8:{path}"]
            subprocess.run(convert, input=page.locator("main").screenshot(), check=True)
            click.echo(f"Wrote {path}, {path.stat().st_size // 1000} kB.")


def take_screens(pictures: list[Picture]) -> dict[str, list[Strip]]:
    """Reach each picture's screen in a folder of its own, with none of the user's settings."""
    screens = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        os.environ.pop("NO_COLOR", None)
        demo = prepare_demo(DemoRequest(project=Path(scratch, "demo.db")))
        for picture in pictures:
            with chdir(tempfile.mkdtemp(dir=scratch)):
                lines = asyncio.run(screen_of(picture, demo))
            if missing := picture.missing_from(lines):
                shown = "\n".join(line.text for line in lines)
                raise click.ClickException(f"{picture.name} does not show {missing}:\n{shown}")
            screens[picture.name] = lines
    return screens


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([each.name for each in all_pictures()]))
@click.option("--text", is_flag=True, help="Print the screens, and write no files.")
def main(names: tuple[str, ...], text: bool) -> None:
    screens = take_screens([each for each in all_pictures() if each.name in names or not names])
    if text:
        click.echo("\n".join(line.text for lines in screens.values() for line in lines))
    else:
        write_pictures(screens)


if __name__ == "__main__":
    main()
