"""Running ONNX graphs."""

from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from wsd_lib.support.arrays import Floats

_CUDA = "CUDAExecutionProvider"


def open_session(model: Path, gpu: bool = False, **constants: Floats) -> Any:
    """Return a session that uses one thread a call; `in_threads` spreads calls over the cores.

    `constants` replace the graph's own of those names.
    """
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan, and keep a plan, for every new shape
    options.log_severity_level = 3
    providers = [_CUDA] * (gpu and has_gpu()) + ["CPUExecutionProvider"]
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(a) for name, a in constants.items()}
    for name, value in values.items():
        options.add_initializer(name, value)
    session = onnxruntime.InferenceSession(model, options, providers)
    session.constants = values  # it does not copy them, nor keep them alive
    return session


@cache
def has_gpu() -> bool:
    """Return whether a graph runs on CUDA. `onnxruntime-gpu` offers it even with no device."""
    onnxruntime = _onnxruntime()
    if _CUDA not in onnxruntime.get_available_providers():
        return False
    with redirect_stdout(None):  # it prints what it does not find
        onnxruntime.preload_dlls()  # CUDA's libraries, if pip installed them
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
