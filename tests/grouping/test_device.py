"""A Mac whose sandbox hides the GPU: MLX says that it has Metal, and cannot load the device."""

import mlx.core as mx
import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import device


@pytest.fixture(autouse=True)
def hidden_gpu(monkeypatch):
    def load(which):
        raise RuntimeError("[metal::load_device] No Metal device available")

    monkeypatch.setattr(mx.metal, "is_available", lambda: True)
    monkeypatch.setattr(mx, "device_info", load)
    device._warn_of_hidden_gpu.cache_clear()


def test_asking_for_the_gpu_is_an_error_with_the_remedy():
    with pytest.raises(HdrGroupError, match=r"sandbox blocks Metal.*docs/agents\.md"):
        device.select("gpu")


def test_auto_says_once_that_it_falls_back_and_cpu_says_nothing(caplog):
    assert device.select("cpu").kind == "cpu" and not caplog.messages
    assert [device.select("auto").kind for _ in range(2)] == ["cpu", "cpu"]
    (warning,) = caplog.messages
    assert "using the CPU" in warning and "let `hdrgroup run` out" in warning
