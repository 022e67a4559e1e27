"""Where the course is published, and the links that follow from that."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from coursekit.errors import CoursekitError


@dataclass(frozen=True)
class Repository:
    """A public git repository. Its address is rebuilt from its parts, so it has no credential."""

    host: str
    path: str
    branch: str

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.path}"

    def named_branch(self, checkout: Path) -> str:
        """The branch by its name, because nbgitpuller and Colab do not understand `HEAD`."""
        if self.branch != "HEAD":
            return self.branch
        name = os.environ.get("GITHUB_REF_NAME", "")
        with suppress(OSError):  # git may not be installed
            command = ["git", "-C", str(checkout), "branch", "--show-current"]
            name = name or subprocess.run(command, capture_output=True, text=True).stdout.strip()
        return name or "main"

    def binder(self, file: str) -> str:
        """The link that opens a file of the repository in JupyterLab, on Binder."""
        where = (
            f"gh/{self.path}" if self.host == "github.com" else f"git/{quote(self.url, safe='')}"
        )
        opening = quote(f"lab/tree/{file}")
        return f"https://mybinder.org/v2/{where}/{quote(self.branch, safe='')}?urlpath={opening}"


def find_repository(url: str | None, branch: str | None) -> Repository | None:
    """The repository that `_config.yml` names, or else the one that GitHub Actions is building."""
    if not url and (name := os.environ.get("GITHUB_REPOSITORY")):
        url = f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}"
    if not url:
        return None
    address = urlsplit(re.sub(r"^git@([^:/]+):", r"https://\1/", url.strip()))
    path = address.path.strip("/").removesuffix(".git")
    if not (
        address.hostname and "." in address.hostname and re.fullmatch(r"[\w.~-]+(/[\w.~-]+)+", path)
    ):
        raise CoursekitError(
            "repository.url in _config.yml must be a web address, such as "
            "https://github.com/OWNER/NAME, or be left empty."
        )
    return Repository(address.netloc.rpartition("@")[2], path, branch or "HEAD")
