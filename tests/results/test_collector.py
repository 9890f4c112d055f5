import gc

import pytest

from results.collector import collector_paused


def test_the_collector_runs_again_after_a_failure():
    with pytest.raises(ZeroDivisionError), collector_paused():
        _ = 1 / 0
    assert gc.isenabled()


def test_the_collector_runs_again_when_the_first_of_two_pauses_ends_first():
    first, second = collector_paused(), collector_paused()
    first.__enter__()
    second.__enter__()
    assert not gc.isenabled()

    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.isenabled()
