"""Point the Binder and source buttons at the book's own repository, or leave them out."""

import os
import re
import subprocess
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

JUPYTER_BOOK_DEFAULT = "https://github.com/executablebooks/jupyter-book"
REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?(git(?:hub|lab)\.com)(?::\d+(?=/.+/))?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


def public_url(remote: str) -> str:
    """Return the web address of a remote on GitHub or GitLab, and "" for any other.

    The address is made anew from host, owner and name, so a token in the remote cannot reach the site.

    >>> public_url("git@github.com:owner/name.git")
    'https://github.com/owner/name'
    """
    match = REMOTE.fullmatch(remote)
    return f"https://{match[1]}/{match[2]}" if match else ""


def find_repository(root: Path) -> tuple[str, str]:
    """Return the address and the revision of the repository whose top folder is ``root``."""
    if name := os.environ.get("GITHUB_REPOSITORY"):
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        return public_url(f"{server}/{name}"), os.environ.get("GITHUB_SHA", "HEAD")
    if not (root / ".git").exists():  # git would look further up, and find some other project
        return "", ""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True).stdout.strip()

    return public_url(git("config", "remote.origin.url")), git("branch", "--show-current") or "HEAD"


def add_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    if options["repository_url"] == JUPYTER_BOOK_DEFAULT:  # _config.yml names no repository
        options["repository_url"], options["repository_branch"] = find_repository(app.srcdir)
    if options["repository_url"]:
        options["use_repository_button"] = options["use_source_button"] = True
        options["launch_buttons"] |= {
            "binderhub_url": "https://mybinder.org",
            "notebook_interface": "jupyterlab",
        }


def setup(app: Sphinx) -> None:
    app.connect("config-inited", add_buttons)
