import subprocess
from types import SimpleNamespace

import pytest
from jupyter_book.config import get_final_config

from prml_nb.site.repository import add_buttons, find_repository, public_url


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/owner/a.book",
        "https://github.com/owner/a.book.git/",
        "https://user:secret@github.com/owner/a.book.git",
        "https://user:se@cret@github.com/owner/a.book.git",
        "git@github.com:owner/a.book.git",
        "ssh://git@github.com:22/owner/a.book.git",
    ],
)
def test_a_remote_becomes_its_web_address(remote):
    assert public_url(remote) == "https://github.com/owner/a.book"


@pytest.mark.parametrize(
    "remote",
    [
        "",
        "/srv/git/book.git",
        "https://secret@example.org/owner/book",
        "https://github.com/owner/book?token=secret",
    ],
)
def test_other_remotes_give_no_address(remote):
    assert public_url(remote) == ""


def test_git_is_asked_only_about_the_books_own_repository(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    subprocess.run(["git", "init", "-q", "-b", "draft"], cwd=tmp_path, check=True)
    assert find_repository(tmp_path)[0] == ""
    subprocess.run(["git", "remote", "add", "origin", "git@gitlab.com:owner/book"], cwd=tmp_path, check=True)
    assert find_repository(tmp_path) == ("https://gitlab.com/owner/book", "draft")
    (tmp_path / "copy").mkdir()
    assert find_repository(tmp_path / "copy")[0] == ""


def test_github_actions_names_the_commit(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/book")
    monkeypatch.setenv("GITHUB_SHA", "abc123")
    assert find_repository(tmp_path) == ("https://github.com/owner/book", "abc123")


def test_a_checkout_without_git_has_no_repository(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / ".git").mkdir()
    assert find_repository(tmp_path) == ("", "")


def buttons(folder, settings):
    (folder / "_config.yml").write_text(settings)
    config, _ = get_final_config(
        user_yaml=folder / "_config.yml", cli_config={"latex_individualpages": False}
    )
    options = config["html_theme_options"]
    add_buttons(SimpleNamespace(srcdir=folder), SimpleNamespace(html_theme_options=options))
    return options


@pytest.mark.parametrize(
    ("written", "branch"), [("", "HEAD"), ("branch: master", "master"), ("branch: a", "a")]
)
def test_a_repository_without_a_branch_means_its_default_branch(tmp_path, written, branch):
    options = buttons(tmp_path, f"repository: {{url: 'https://github.com/owner/book', {written}}}")
    assert options["repository_branch"] == branch


@pytest.mark.parametrize("hub", ["https://binder.example.org", ""])
def test_the_authors_own_binder_is_kept(tmp_path, hub):
    settings = (
        f"repository: {{url: 'https://github.com/owner/book'}}\nlaunch_buttons: {{binderhub_url: '{hub}'}}"
    )
    launch = buttons(tmp_path, settings)["launch_buttons"]
    assert (launch["binderhub_url"], launch["notebook_interface"]) == (hub, "jupyterlab")
