"""The plot of accuracy against speed."""

from pathlib import Path

import matplotlib.pyplot as plt

Points = dict[str, tuple[float, float]]  # by name: sentences a second, and F1


def plot(presets: Points, peers: Points, path: Path) -> None:
    figure, axis = plt.subplots(figsize=(6.5, 3.6), layout="constrained")
    for points, colour, label in (presets, "C0", "our presets"), (peers, "grey", "peers"):
        axis.scatter(*zip(*points.values(), strict=True), color=colour, label=label)
        for name, point in points.items():
            axis.annotate(name, point, xytext=(0, 6), textcoords="offset points", ha="center")
    axis.set(xscale="log", xlabel="sentences a second", ylabel="ALL F1, raw text")
    axis.xaxis.set_major_formatter("{x:,.0f}")
    axis.margins(0.15)
    axis.legend(loc="lower left")
    figure.savefig(path, dpi=110)
