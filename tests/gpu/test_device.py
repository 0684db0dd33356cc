import torch

from sonomap.runtime.device import run_on_gpu


def test_default_device_is_the_cpu_at_any_size():
    assert run_on_gpu(10_000_000, str) is None


def test_selected_gpu_runs_the_function(forced_gpu, device):
    assert run_on_gpu(10, str) == device


def test_lack_of_gpu_memory_falls_back_to_the_cpu(forced_gpu, caplog):
    def exhaust_memory(_device):
        raise torch.OutOfMemoryError

    assert run_on_gpu(1000, exhaust_memory) is None
    assert "too little free memory for 1,000 rows" in caplog.text
