"""The second process of `onefold run`."""

import os

import psutil
import pytest

from onefold import aside
from onefold.errors import OnefoldError, TransientError


def test_it_answers_past_a_failed_preparation_passes_errors_on_and_ends():
    with aside.second_process():
        aside.prepare("no_such_module")
        assert (pid := aside.call("os:getpid")) != os.getpid()
        with pytest.raises(OnefoldError, match="YYYY-MM"):
            aside.call("onefold.months:checked_month", "soon")
    assert not psutil.pid_exists(pid)
    assert aside.call("os:getpid") == os.getpid()


def test_its_death_is_named_and_never_awaited():
    with aside.second_process(), pytest.raises(TransientError, match="was killed"):
        aside.call("os:_exit", 1)
