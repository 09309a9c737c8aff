"""Write the manual's tables and chart from races: `python -m benchmarks.report FILE ...`.

The files come from `benchmarks.race --json`. Where two hold one workload, the later counts.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from .race import OURS, best_peer, mean_ratios

FOLDER = Path(__file__).parents[1] / "docs" / "measured"
CHARTED = ("small pairs", "large pairs", "ill-conditioned")


def number(value, digits=3):
    return f"{float(f'{value:.{digits}g}'):,g}" if value >= 1e-4 else f"{value:.0e}"


def duration(seconds):
    return f"{number(seconds)}\xa0s" if seconds >= 1 else f"{number(1000 * seconds)}\xa0ms"


def fastest(results, step):
    """Return the name and the result of the peer that was quickest at a step."""
    time = best_peer(results, step)
    return next((n, r) for n, r in results.items() if n != OURS and r["times"].get(step) == time)


def cells(record):
    """Return a workload's row, by heading. The peer's checks are those of its first step's best."""
    results = record["results"]
    row, peer_checks = {"Workload": record["name"]}, None
    for step, seconds in results[OURS]["times"].items():
        row[step] = duration(seconds)
        if best_peer(results, step):
            name, peer = fastest(results, step)
            over, time = ">\xa0" * (peer["capped"] == step), peer["times"][step]
            row[f"Peer's {step}"] = f"{over}{duration(time)} ({name})"
            row[f"Ratio, {step}"] = f"**{over}{number(time / seconds, 2)}x**"
            peer_checks = peer_checks or peer["checks"]
    for check, value in results[OURS]["checks"].items():
        values = [value, peer_checks[check]] if peer_checks else [value]
        row[check] = " / ".join(number(value, 2 if check == "KKT" else 4) for value in values)
    return row


def table(records):
    rows = [cells(record) for record in records]
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    titles = [heading.partition(",")[0] if "Ratio" in heading else heading for heading in headings]
    lines = [[title[0].upper() + title[1:] for title in titles]]
    lines += [[row.get(heading, "") for heading in headings] for row in rows]
    text = ".. csv-table::\n    :header-rows: 1\n    :delim: |\n\n"
    text += "".join(f"    {' | '.join(line)}".rstrip() + "\n" for line in lines)
    means = [f"{step} {mean:.1f}x" for (_, step), (mean, _) in mean_ratios(records).items()]
    return text + (f"\nGeometric mean: {', '.join(means)}.\n" if means and len(rows) > 1 else "")


def chart(records):
    figure = Figure(figsize=(8, 0.36 * len(records) + 1), layout="constrained")
    ax, places = figure.subplots(), np.arange(len(records))
    for offset, step in [(-0.2, "fit"), (0.2, "predict")]:
        ratios, labels = [], []
        for results in (record["results"] for record in records):
            peer = best_peer(results, step)
            ratios.append(peer / results[OURS]["times"][step] if peer else 1)
            over = "> " * bool(peer and fastest(results, step)[1]["capped"] == step)
            labels.append(f"{over}{number(ratios[-1], 2)}x" if peer else "")
        bars = ax.barh(places + offset, np.subtract(ratios, 1), 0.4, left=1, label=step)
        ax.bar_label(bars, labels, padding=2, fontsize=7)
    ax.set_yticks(places, [record["name"] for record in records], fontsize=9)
    ax.set(xscale="log", xlabel="Times faster than the faster of SVC and scikit-learn-intelex")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.margins(x=0.12, y=0.01)
    ax.invert_yaxis()
    ax.legend(loc="upper right")
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    latest = {
        (record["group"], record["name"]): record
        for file in parser.parse_args().files
        for record in json.loads(file.read_text())
        if not record["results"][OURS]["skipped"]
    }
    groups = {}
    for (group, _), record in latest.items():
        groups.setdefault(group, []).append(record)
    FOLDER.mkdir(exist_ok=True)
    for group, records in groups.items():
        name = "_".join(group.lower().replace(",", "").replace("-", " ").split())
        (FOLDER / f"{name}.rst").write_text(table(records))
    if set(CHARTED) <= set(groups):
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
            figure = chart([record for group in CHARTED for record in groups[group]])
            figure.savefig(FOLDER / "ratios.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
