import os
import time
from functools import partial
from operator import call, truediv

import pytest

from hdrgroup.executors.spread import spread


def test_results_come_in_order_and_a_helper_does_some():
    jobs = [os.getpid, partial(time.sleep, 0.01)] * 30
    results = list(spread(2, call, jobs))
    assert results[1::2] == [None] * 30
    assert set(results[::2]) - {os.getpid()}


def test_an_error_reaches_the_caller_whoever_met_it():
    with pytest.raises(ZeroDivisionError):
        list(spread(2, partial(truediv, 1), [0, 1, 2]))
