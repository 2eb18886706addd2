"""Running ONNX graphs."""

from functools import cache
from pathlib import Path
from typing import Any

_CUDA = "CUDAExecutionProvider"


def open_session(model: Path, gpu: bool = False) -> Any:
    """Return a session that uses one thread a call; `in_threads` spreads calls over the cores."""
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan, and keep a plan, for every new shape
    options.log_severity_level = 3
    providers = [_CUDA] * (gpu and has_gpu()) + ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model, options, providers)


@cache
def has_gpu() -> bool:
    """Return whether a graph runs on CUDA. `onnxruntime-gpu` offers it even with no device."""
    onnxruntime = _onnxruntime()
    if _CUDA not in onnxruntime.get_available_providers():
        return False
    from onnxruntime.datasets import get_example

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    try:
        # With its fallback on, it would print the failure to standard output.
        trial = onnxruntime.InferenceSession(
            get_example("mul_1.onnx"), options, [_CUDA], enable_fallback=0
        )
    except Exception:  # its errors share no base class
        return False
    return _CUDA in trial.get_providers()


def _onnxruntime() -> Any:
    import onnxruntime

    # For a program that loaded it before this package could switch its telemetry off.
    onnxruntime.disable_telemetry_events()
    return onnxruntime
