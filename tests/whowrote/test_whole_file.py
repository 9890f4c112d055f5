import os
import stat

import pytest

from whowrote.server.whole_file import DRAFT_PREFIX, whole_file


@pytest.fixture(autouse=True, params=["linux", "elsewhere"])
def _system(request, monkeypatch):
    if request.param == "elsewhere":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
        monkeypatch.setattr("tempfile._O_TMPFILE_WORKS", False)


def write(path, content):
    with whole_file(path) as stream:
        stream.write(content)


def test_a_file_has_no_name_until_it_is_whole_and_is_private(tmp_path):
    with whole_file(tmp_path / "file") as stream:
        stream.write(b"x" * 100_000)
        assert os.listdir(tmp_path) == []
    assert os.listdir(tmp_path) == ["file"]
    assert (tmp_path / "file").read_bytes() == b"x" * 100_000
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600


def test_a_failure_keeps_the_earlier_file_and_a_success_replaces_it(tmp_path):
    path = tmp_path / "file"
    write(path, b"earlier")
    with pytest.raises(TypeError):
        write(path, "not bytes")
    assert path.read_bytes() == b"earlier"
    write(path, b"later")
    assert (os.listdir(tmp_path), path.read_bytes()) == (["file"], b"later")


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "file")
    write(tmp_path / "link", b"linked")
    assert (tmp_path / "file").read_bytes() == b"linked"

    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(tmp_path / "pipe", b"piped")
        assert reader.read() == b"piped"


def test_an_abandoned_draft_is_removed_and_one_in_use_is_not(tmp_path):
    abandoned, in_use, path = (tmp_path / name for name in (DRAFT_PREFIX + "old", DRAFT_PREFIX + "new", "file"))
    for each in (abandoned, in_use, path):
        each.touch()
    os.utime(abandoned, (0, 0))
    write(path, b"later")
    assert set(tmp_path.iterdir()) == {in_use, path}
