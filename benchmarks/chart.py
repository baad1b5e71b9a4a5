"""The README's chart."""

from matplotlib import rcParams
from matplotlib.figure import Figure

from benchmarks.clients import PEERS

SHOWN = {"LangChain tool": "openclaw-tools, LangChain", "LlamaIndex tool": "openclaw-tools, LlamaIndex"}


def draw(medians, columns, path):
    rcParams["svg.fonttype"] = "none"
    names = [*SHOWN, *sorted(PEERS, key=lambda name: -medians[name][columns[0]])]
    figure = Figure(figsize=(9, 2.7), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(columns), sharey=True), columns, strict=True):
        colours = ["#0b6bcb" if name in SHOWN else "#b3b9c2" for name in names]
        bars = axes.barh(
            [SHOWN.get(name, name) for name in names], [medians[n][column] for n in names], color=colours
        )
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set_title(f"{column} (40 ms round trip)", loc="left", fontsize=10)
        axes.set(xticks=[], xmargin=0.14, yinverted=True)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    figure.savefig(path, metadata={"Date": None})
