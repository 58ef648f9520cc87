"""A real JupyterLab in headless Chromium, for the browser tests and for looking at a chapter.

    python -m tools.browser NOTEBOOK OUT_DIR [--dark] [--run] [--width N]

saves a whole notebook as a series of screenshots. In code:

    with jupyter_lab(folder) as lab, chromium() as browser:
        with open_notebook(browser, lab, "x.ipynb", dark=True) as tab:
            tab.run_all()
            tab.output(0).get_by_role("button", name="Next").click()
            assert not tab.errors and not tab.outside

Chromium is looked for on PATH, unless MICROGRAD_EDU_CHROMIUM names it.
"""

from __future__ import annotations

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

if TYPE_CHECKING:
    from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, Route

SETTING = "MICROGRAD_EDU_CHROMIUM"
PATIENCE = 120  # seconds for a server or a page to start, on a busy machine
SHOT_HEIGHT = 1400

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},  # each tab then picks its own theme
    "notebook-extension/tracker": {
        "windowingMode": "none",
        "scrollPastEnd": False,
        "autoStartDefaultKernel": True,
    },
    "docmanager-extension/plugin": {"autosave": False},
}
_PANEL = "window.jupyterapp?.shell.currentWidget"


def find_chromium() -> str | None:
    """Return the path of the browser, if there is one."""
    names = [os.environ[SETTING]] if os.environ.get(SETTING) else _PROGRAMS
    return next(filter(None, map(shutil.which, names)), None)


def why_unavailable() -> str | None:
    """Say what keeps this machine from driving a browser, or return None if nothing does."""
    if find_spec("playwright") is None:
        return "Playwright is not installed: pip install playwright."
    if find_chromium() is None:
        return f"Chromium was not found: put it on PATH, or set {SETTING} to its path."
    return None


@contextmanager
def chromium() -> Iterator[Browser]:
    """Run headless Chromium, with its own background traffic turned off."""
    if reason := why_unavailable():
        raise RuntimeError(reason)
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET) as browser,
    ):
        yield browser


@dataclass(frozen=True)
class Lab:
    """A running JupyterLab, which serves `folder` at `url`."""

    folder: Path
    url: str
    token: str


@contextmanager
def jupyter_lab(folder: Path, env: Mapping[str, str] | None = None) -> Iterator[Lab]:
    """Serve `folder` on a free loopback port, apart from the user's own Jupyter settings.

    `env` adds to the environment of the server and its kernels.
    """
    with TemporaryDirectory(prefix="lab-") as temporary:
        home, token = Path(temporary), secrets.token_hex(16)
        for name, values in _LAB_SETTINGS.items():
            path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        command = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--expose-app-in-browser"),
            *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={folder}"),
            "--ServerApp.terminals_enabled=False",
            "--LanguageServerManager.autodetect=False",  # the search takes seconds
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        ]
        environment = {
            **os.environ,
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
            "IPYTHONDIR": str(home / "ipython"),
            **(env or {}),
        }
        with (home / "log").open("wb") as log:
            server = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            yield Lab(Path(folder), f"http://127.0.0.1:{_port(server, home)}", token)
        finally:
            server.terminate()  # the server then shuts its kernels down
            try:
                server.wait(20)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


def _port(server: subprocess.Popen[bytes], home: Path) -> int:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for path in home.glob("runtime/jpserver-*.json"):
            with suppress(ValueError):  # half written
                return int(json.loads(path.read_text())["port"])
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start. Its log:\n{(home / 'log').read_text()}")


@dataclass
class Tab:
    """A page, with its console errors and the requests that it tried to send off this machine."""

    page: Page
    errors: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)


@contextmanager
def open_tab(
    browser: Browser, *, dark: bool = False, width: int = 1100, height: int = 900
) -> Iterator[Tab]:
    """Open a blank page. Requests to anything but loopback are recorded, and never sent."""
    with browser.new_context(
        viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
    ) as context:
        context.set_default_timeout(PATIENCE * 1000)
        tab = Tab(context.new_page())

        def refuse(route: Route) -> None:
            tab.outside.append(route.request.url)
            route.abort()

        def listen(message: ConsoleMessage) -> None:
            if message.type == "error":
                tab.errors.append(f"{message.text} ({message.location['url']})")

        context.route(_is_outside, refuse)
        tab.page.on(
            "websocket", lambda s: tab.outside.append(s.url) if _is_outside(s.url) else None
        )
        tab.page.on("console", listen)
        tab.page.on("pageerror", lambda error: tab.errors.append(error.stack or error.message))
        yield tab


def _is_outside(url: str) -> bool:
    parts = urlsplit(url)
    remote = parts.scheme in ("http", "https", "ws", "wss")
    return remote and parts.hostname not in ("127.0.0.1", "localhost", "::1")


class NotebookTab(Tab):
    """A notebook that is open in JupyterLab."""

    def output(self, index: int) -> Locator:
        """Return the output area of a code cell. `index` counts code cells alone, from 0."""
        return self.page.locator(".jp-CodeCell").nth(index).locator(".jp-Cell-outputArea")

    def run_all(self, seconds: float = 300) -> None:
        """Run every cell, and wait until that is over. Raise if a cell fails."""
        self.wait_until_idle()
        self.page.evaluate(
            """() => {
                window.runAllEnded = false;
                window.jupyterapp.commands.execute("notebook:run-all-cells")
                    .finally(() => { window.runAllEnded = true; });
            }"""
        )
        self.page.wait_for_function("window.runAllEnded", timeout=seconds * 1000, polling=100)
        self.wait_until_idle(seconds)
        failures = self.page.evaluate(
            f"""{_PANEL}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])
                .filter(out => out.output_type === "error")
                .map(out => out.ename + ": " + out.evalue)"""
        )
        if failures:
            raise RuntimeError(f"Run All stopped at {failures[0]}")

    def wait_until_idle(self, seconds: float = PATIENCE) -> None:
        """Wait for the kernel to have nothing to do."""
        idle = f"{_PANEL}?.sessionContext?.kernelDisplayStatus === 'idle'"
        self.page.wait_for_function(idle, timeout=seconds * 1000, polling=100)

    def screenshots(self, folder: Path, stem: str) -> list[Path]:
        """Save the notebook from top to bottom, one window at a time, and return the files."""
        folder.mkdir(parents=True, exist_ok=True)
        scroller = self.page.locator(".jp-Notebook .jp-WindowedPanel-outer")
        paths: list[Path] = []
        top, more = 0, True
        while more:
            scroller.evaluate("(node, top) => { node.scrollTop = top; }", top)
            self.page.wait_for_timeout(400)  # editors and formulas are drawn as they come in view
            reached, window, total = scroller.evaluate(
                "node => [node.scrollTop, node.clientHeight, node.scrollHeight]"
            )
            box: Any = scroller.bounding_box()
            seen = max(0, top - reached)  # the last window overlaps the one before
            box.update(y=box["y"] + seen, height=box["height"] - seen)
            paths.append(folder / f"{stem}-{len(paths) + 1:02}.png")
            self.page.screenshot(path=paths[-1], clip=box)
            top, more = top + window - 40, reached + window < total - 1
        return paths


@contextmanager
def open_notebook(
    browser: Browser,
    lab: Lab,
    name: str,
    *,
    dark: bool = False,
    width: int = 1100,
    height: int = 900,
) -> Iterator[NotebookTab]:
    """Open the notebook `name`, a path within the lab's folder, with every cell rendered.

    It is untrusted until it is run. `errors` starts once JupyterLab itself has loaded, and before
    the notebook has. Leaving the block ends the notebook's kernel, and saves nothing.
    """
    if not (lab.folder / name).is_file():
        raise FileNotFoundError(f"There is no {name} in {lab.folder}, which this lab serves.")
    with open_tab(browser, dark=dark, width=width, height=height) as blank:
        tab, page = NotebookTab(blank.page, blank.errors, blank.outside), blank.page
        workspace = secrets.token_hex(4)  # or the tab would reopen the notebooks of earlier ones
        page.goto(f"{lab.url}/lab/workspaces/{workspace}?token={quote(lab.token)}")
        page.wait_for_function("window.jupyterapp !== undefined", polling=100)
        page.evaluate("window.jupyterapp.restored.then(() => {})")
        theme = f'body[data-jp-theme-light="{str(not dark).lower()}"]'
        page.wait_for_selector(theme, state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        tab.errors.clear()
        page.evaluate(
            """async (path) => {
                const app = window.jupyterapp;
                app.shell.collapseLeft();
                const panel = await app.commands.execute("docmanager:open", { path });
                await panel.context.ready;
                await panel.revealed;
            }""",
            name,
        )
        page.wait_for_function(
            f"{_PANEL}?.content?.widgets?.every(cell => !cell.isPlaceholder())", polling=100
        )
        tab.wait_until_idle()  # the server hangs if it is stopped while a kernel is starting
        try:
            yield tab
        finally:
            if not page.is_closed():
                page.evaluate(f"{_PANEL}?.sessionContext?.shutdown()")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.browser",
        description="Open a copy of a notebook in JupyterLab, and save all of it as screenshots.",
    )
    parser.add_argument("notebook", type=Path)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--run", action="store_true", help="Run All first; else it is untrusted")
    parser.add_argument("--width", type=int, default=1100, help="of the window, in pixels")
    args = parser.parse_args()
    if not args.notebook.is_file() or args.notebook.suffix != ".ipynb":
        parser.error(f"{args.notebook} is not a notebook. Name an .ipynb file.")
    if args.width < 200:
        parser.error("--width is in pixels, and at least 200.")
    if reason := why_unavailable():
        parser.error(reason)

    with TemporaryDirectory() as temporary:
        folder, name = Path(temporary), _copy_with_pictures(args.notebook, Path(temporary))
        size = {"width": args.width, "height": SHOT_HEIGHT + 120}  # menus and bars take the rest
        with (
            jupyter_lab(folder) as lab,
            chromium() as browser,
            open_notebook(browser, lab, name, dark=args.dark, **size) as tab,
        ):
            failure = None
            try:
                if args.run:
                    tab.run_all()
            except RuntimeError as error:  # the screenshots will show the traceback
                failure = str(error)
            tab.page.wait_for_timeout(1000)  # for widgets and formulas
            print(*tab.screenshots(args.out_dir, args.notebook.stem), sep="\n")
            for message in tab.errors:
                print(f"console error: {message}", file=sys.stderr)
            for url in tab.outside:
                print(f"outside request: {url}", file=sys.stderr)
    sys.exit(failure)


def _copy_with_pictures(notebook: Path, folder: Path) -> str:
    """Copy a notebook, and the figures that a chapter links to. Return its path in `folder`."""
    notebook = notebook.resolve()
    top = next((p for p in notebook.parents[:3] if (p / "figures").is_dir()), notebook.parent)
    if (top / "figures").is_dir():
        shutil.copytree(top / "figures", folder / "figures")
    name = notebook.relative_to(top)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(notebook, folder / name)
    return name.as_posix()


if __name__ == "__main__":
    main()
