"""Times cuDNN's convolutions through PyTorch, in the way that winograd.cu times its own."""

import functools
import importlib
import statistics
from dataclasses import dataclass
from typing import Any

SIDE, CALLS, REPLAYS = 14, 20, 11


@dataclass(frozen=True)
class Figures:
    milliseconds: float
    error: float


def _torch() -> Any:
    """PyTorch is no dependency of the project, so it is imported only here."""
    return importlib.import_module("torch")


def why_unavailable() -> str | None:
    try:
        torch = _torch()
    except ImportError:
        return "PyTorch is not installed"
    has_both = torch.cuda.is_available() and torch.backends.cudnn.is_available()
    return None if has_both else "PyTorch finds no GPU, or no cuDNN"


def version() -> str:
    return f"cuDNN {_torch().backends.cudnn.version()} on {_torch().cuda.get_device_name()}"


def _replayed_milliseconds(work: Any) -> float:
    torch = _torch()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(CALLS):
            work()
    for _ in range(REPLAYS // 2):
        graph.replay()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(REPLAYS + 1)]
    events[0].record()
    for event in events[1:]:
        graph.replay()
        event.record()
    torch.cuda.synchronize()
    return float(statistics.median(events[i].elapsed_time(events[i + 1]) for i in range(REPLAYS)) / CALLS)


def measure(layer: str, batch: int, tf32: bool) -> Figures:
    """The convolution alone, in NHWC, with the fastest algorithm that cuDNN finds.

    It has no normalisation or ReLU to do, which favours cuDNN.
    """
    torch = _torch()
    window, (inputs, outputs) = int(layer[0]), map(int, layer.split("-")[1:3])
    torch.manual_seed(1)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = tf32
    images = torch.randn(batch, inputs, SIDE, SIDE, device="cuda")
    filters = torch.randn(outputs, inputs, window, window, device="cuda") * (2 / inputs) ** 0.5 / window
    images, filters = (each.contiguous(memory_format=torch.channels_last) for each in (images, filters))
    convolve = functools.partial(torch.nn.functional.conv2d, padding=window // 2)
    found = convolve(images, filters)  # This also chooses the algorithm, which a capture cannot.
    torch.backends.cudnn.enabled = False
    exact = convolve(images.double(), filters.double())
    torch.backends.cudnn.enabled = True
    error = float((found - exact).norm() / exact.norm())
    return Figures(_replayed_milliseconds(lambda: convolve(images, filters)), error)
