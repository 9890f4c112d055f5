import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from whowrote.server.file_cache import ArrayCache, CachedResult

STORED_NAME = "cd36b49d7b2a8b5e4e13663c/9a129038d9a00aed0cf6a7ea059ca50a813449061ab87848cf1a13eafdf33b2c.npz"
"""Where saved detectors have the weights of "model" in revision "1"."""


def store_by_hand(folder, **arrays):
    path = folder / STORED_NAME
    path.parent.mkdir()
    np.savez(path, **arrays)


def test_stored_weights_are_found_under_their_name(tmp_path):
    store_by_hand(tmp_path, layer=np.array([1.5, 2.5]))

    assert ArrayCache(tmp_path, "model", "1")["weights"]["layer"].tolist() == [1.5, 2.5]
    assert "weights" not in ArrayCache(tmp_path, "model", "2")


def test_a_pickle_is_never_loaded(tmp_path):
    store_by_hand(tmp_path, layer=np.array([{"any": "object"}], dtype=object))

    with pytest.raises(ValueError, match="allow_pickle"):
        ArrayCache(tmp_path, "model", "1")["weights"]


def test_a_failed_write_leaves_nothing(tmp_path):
    cache = ArrayCache(tmp_path, "model")
    with pytest.raises(ValueError, match="allow_pickle"):
        cache["text"] = {"first": np.zeros(3), "second": np.array([{}], dtype=object)}

    assert list(cache.folder.iterdir()) == []


def test_writers_of_one_entry_never_show_a_reader_half_of_it(tmp_path):
    def write_and_read(number):
        cache = ArrayCache(tmp_path, "model")
        cache["text"] = {"values": np.full(20_000, number)}
        return len(set(cache["text"]["values"].tolist()))

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(write_and_read, range(24))) == {1}


def test_the_folder_can_be_deleted_while_it_is_in_use(tmp_path):
    cache = ArrayCache(tmp_path / "cache", "model")
    cache["one"] = {"values": np.zeros(1)}
    shutil.rmtree(tmp_path / "cache")
    cache["two"] = {"values": np.ones(1)}

    assert "one" not in cache
    assert cache["two"]["values"].tolist() == [1]


def test_a_result_is_worked_out_once_for_its_inputs(tmp_path):
    assert CachedResult(tmp_path, ["a"]).outcome(lambda: 1) == 1
    assert CachedResult(tmp_path, ["a"]).outcome(lambda: 2) == 1
    assert CachedResult(tmp_path, ["b"]).outcome(lambda: 3) == 3


def test_inputs_leave_no_trace(tmp_path):
    CachedResult(tmp_path, ["private words"]).outcome(lambda: 1)
    ArrayCache(tmp_path, "model")["private words"] = {"values": np.zeros(1)}

    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 2
    assert not any(b"private" in bytes(path.relative_to(tmp_path)) + path.read_bytes() for path in files)
