import subprocess

import pytest

from prml_nb.site.repository import find_repository, public_url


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
