"""Giving a learner their own copy of the chapters. Used by the `micrograd-edu` command."""

import json
from dataclasses import dataclass, field
from pathlib import Path

__all__: list[str] = []

FIRST_CHAPTER = "00_start_here.ipynb"


@dataclass
class Copy:
    """What `copy_chapters` found and did. Every list holds paths in the learner's folder."""

    folder: Path
    added: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)
    foreign: list[Path] = field(default_factory=list)
    pristine: list[Path] = field(default_factory=list)  # byte for byte what the course ships


def copy_chapters(root: Path, lang: str) -> Copy:
    """Copy the chapters that `root` lacks into it. No existing file is ever written to."""
    package = Path(__file__).parent
    shipped = package / "chapters"  # in a wheel; a checkout keeps them in notebooks/
    if not shipped.is_dir():
        shipped = package.parent / "notebooks"
    edition = "" if lang == "en" else lang  # editions share file names, so they need own folders
    originals = sorted((shipped / edition).glob("*.ipynb"))
    if not originals:
        raise FileNotFoundError(f"no chapters in {shipped / edition}; install the course again")
    copy = Copy(root / edition)
    copy.folder.mkdir(parents=True, exist_ok=True)
    for original in originals:
        target, content = copy.folder / original.name, original.read_bytes()
        if _create(target, content):
            copy.added.append(target)
        theirs = _read(target)
        if theirs == content:
            copy.pristine.append(target)
        if target in copy.added:
            continue
        revision = _revision(theirs, lang)
        if revision is None:
            copy.foreign.append(target)
        elif revision == _revision(content, lang):
            copy.kept.append(target)
        else:
            copy.outdated.append(target)
    return copy


def trust(notebooks: list[Path]) -> None:
    """Sign `notebooks` as `jupyter trust` does, so that their replays work on first opening."""
    import nbformat
    from nbformat.sign import NotebookNotary

    notary = NotebookNotary()  # type: ignore[no-untyped-call]
    for path in notebooks:
        notary.sign(nbformat.read(path, as_version=4))  # type: ignore[no-untyped-call]
    notary.store.close()


def _create(path: Path, content: bytes) -> bool:
    if path.exists() or path.is_symlink():
        return False
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # half a chapter would pass for the learner's own work next time
        raise
    return True


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _revision(notebook: bytes, lang: str) -> str | None:
    """Return the stamp that the builder gave this chapter. A learner's edits leave it alone."""
    try:
        stamp = json.loads(notebook)["metadata"]["micrograd_edu"]
        return str(stamp["revision"]) if stamp["lang"] == lang else None
    except (ValueError, LookupError, TypeError):
        return None
