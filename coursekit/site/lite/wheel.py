"""The wheel that the site serves: the package, and the students' files of its assignments."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Mapping
from importlib.metadata import requires, version
from pathlib import Path

import coursekit
from coursekit.site.layout import GENERATED

VERSION = version("coursekit")
WHEEL = f"coursekit-{VERSION}-py3-none-any.whl"
_ONLY_FOR_THE_SITE = re.compile(r"jupyter|sphinx|pip\b|beautifulsoup")


def wheel_bytes(exercises: Mapping[str, bytes]) -> bytes:
    """`exercises` has the files to put in the `exercises` folder, by their paths there."""
    package = Path(coursekit.__file__).parent
    files = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.is_file() and {"instructor", *GENERATED}.isdisjoint(file.relative_to(package).parts)
    }
    files |= {f"coursekit/_course/exercises/{path}": data for path, data in exercises.items()}
    # Installing it must not replace the Jupyter of Colab or of a JupyterHub.
    needs = [line for line in requires("coursekit") or [] if not _ONLY_FOR_THE_SITE.match(line)]
    metadata = ["Metadata-Version: 2.1", "Name: coursekit", f"Version: {VERSION}"]
    metadata += ["Requires-Python: >=3.11", *(f"Requires-Dist: {line}" for line in needs)]
    info = f"coursekit-{VERSION}.dist-info"
    files[f"{info}/METADATA"] = "\n".join(metadata).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f'"{path}",sha256={_digest(data)},{len(data)}' for path, data in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,"]).encode()
    return zip_bytes(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """A zip with no dates in it, so that the same files always give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, data in files.items():
            archive.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
