"""One trace as a packed file, as text and as .xz."""

import lzma
import re
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence, Union

from simulators import Warploom

Source = Union[str, Path]  # a generated workload, or a folder
FORMS = ("packed", "text", "xz")
TRACER_XZ_PRESET = 1
KERNEL_FILE = re.compile(r"^(kernel-\S+\.traceg)(\.xz)?$", re.MULTILINE)


def form_of(folder: Path) -> str:
    return "xz" if ".traceg.xz" in (folder / "kernelslist.g").read_text() else "text"


def copy_in_other_form(source: Path, target: Path) -> None:
    """Compresses or expands the tracer's own bytes, which `gen --from` would rewrite."""
    def convert(match: re.Match[str]) -> str:
        name = match[1] if match[2] else f"{match[1]}.xz"
        with (lzma.open if match[2] else open)(source / match[0], "rb") as old, \
                (open(target / name, "wb") if match[2]
                 else lzma.open(target / name, "wb", preset=TRACER_XZ_PRESET)) as new:
            shutil.copyfileobj(old, new)
        return name

    target.mkdir()
    commands = (source / "kernelslist.g").read_text()
    (target / "kernelslist.g").write_text(KERNEL_FILE.sub(convert, commands))


def write(warploom: Warploom, source: Source, form: str, target: Path) -> Path:
    if form == "packed":
        warploom.call("pack", source, "-o", target)
    elif isinstance(source, str):
        warploom.call("gen", "--from", source, "--format", form, "-o", target)
    elif form == form_of(source):
        return source
    else:
        copy_in_other_form(source, target)
    return target


@contextmanager
def written(warploom: Warploom, source: Source,
            forms: Sequence[str] = FORMS) -> Iterator[dict[str, Path]]:
    """The paths by form. Text takes up to a gigabyte, so it goes as soon as it has been used."""
    with tempfile.TemporaryDirectory(dir=warploom.scratch) as folder:
        yield {form: write(warploom, source, form, Path(folder, form)) for form in forms}
