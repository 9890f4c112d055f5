import pytest

from whowrote.significance import holm


def test_holm_adjusts_as_r_does():
    """p.adjust(c(0.04, NA, 0.01, 0.03, 0.9, 0.6), "holm")"""
    assert holm([0.04, None, 0.01, 0.03, 0.9, 0.6]) == pytest.approx([0.12, None, 0.05, 0.12, 1, 1])
