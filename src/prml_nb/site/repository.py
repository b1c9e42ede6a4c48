"""Point the Binder and source buttons at the book's own repository, or leave them out."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import yaml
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
    if not shutil.which("git"):
        return "", ""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True).stdout.strip()

    return public_url(git("config", "remote.origin.url")), git("branch", "--show-current") or "HEAD"


def written_settings(root: Path) -> dict[str, dict]:
    """Return what ``_config.yml`` says. In Sphinx's settings it is mixed up with Jupyter Book's defaults."""
    path = root / "_config.yml"
    written = yaml.safe_load(path.read_text("utf-8")) if path.exists() else {}
    return {name: written.get(name) or {} for name in ("repository", "launch_buttons", "html")}


def add_buttons(app: Sphinx, config: Config) -> None:
    options, written = config.html_theme_options, written_settings(app.srcdir)
    branch = "HEAD"  # to GitHub, GitLab and Binder, the default branch
    if options["repository_url"] == JUPYTER_BOOK_DEFAULT:  # _config.yml names no repository
        options["repository_url"], branch = find_repository(app.srcdir)
    if not options["repository_url"]:
        return
    if options["repository_branch"] in ("master", "", None):  # the first is Jupyter Book's default
        options["repository_branch"] = written["repository"].get("branch") or branch
    options["use_repository_button"] = written["html"].get("use_repository_button", True)
    options.setdefault("use_source_button", True)
    launch = options["launch_buttons"]
    launch["binderhub_url"] = launch.get("binderhub_url") or "https://mybinder.org"
    launch |= {"notebook_interface": "jupyterlab"} | written["launch_buttons"]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", add_buttons)
