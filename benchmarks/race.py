"""Race sklearn-osh against its peers: `python -m benchmarks.race [WORD ...]`.

Words keep the workloads whose group or name holds any of them. Each contender runs in a process of
its own with its default threads, and a time is the best of a few repeats. A ratio is the fastest
peer's time over ours. A peer that is stopped at the cap counts as the cap, and is marked ">".
"""

import argparse
import importlib
import json
import multiprocessing
import os
import pkgutil
import signal
import time
import warnings
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from joblib.externals.loky import get_reusable_executor

from . import workloads

OURS = "ours"
# A step is repeated until it has taken this long, within a number of repeats.
SECONDS_PER_STEP, FEWEST_REPEATS, MOST_REPEATS = 1.5, 3, 50
# Seconds after which a step is not repeated at all.
PATIENCE = 10
# In the means, a ratio counts as this at most, and a peer quicker than this is all validation.
LARGEST_RATIO, SHORTEST_TIME = 20, 0.002


def all_workloads():
    names = [module.name for module in pkgutil.iter_modules(workloads.__path__)]
    modules = [importlib.import_module(f"{workloads.__name__}.{name}") for name in names]
    return [workload for module in modules for workload in module.WORKLOADS]


class Clock:
    """Times a contender's steps, announcing each run so that the parent can stop it at the cap."""

    def __init__(self, pipe):
        self.pipe = pipe

    def __call__(self, step, call):
        """Record the best time of `call()`, and return its result."""
        self.seconds(step, call)
        return self.result

    def seconds(self, step, call):
        """Record the best time of `call()`, and return that."""
        times = []
        while len(times) < MOST_REPEATS and sum(times) < (
            PATIENCE if len(times) < FEWEST_REPEATS else SECONDS_PER_STEP
        ):
            self.pipe.send(("start", step))
            start = time.perf_counter()
            self.result = call()
            times.append(time.perf_counter() - start)
        self.pipe.send(("time", (step, min(times))))
        return min(times)


def run_contender(number, name, pipe):
    """In the child: time each step, and at last send the checks."""
    workload = all_workloads()[number]
    try:
        if name != OURS:
            warnings.simplefilter("ignore")
        contender = workload.ours if name == OURS else workload.peers[name]
        pipe.send(("checks", contender(workload.load(), Clock(pipe))))
    except (OSError, ImportError) as error:  # no data set, or no peer on this platform
        pipe.send(("skipped", str(error)))
    except KeyboardInterrupt:  # stopped at the cap
        pass
    finally:
        get_reusable_executor().shutdown(kill_workers=True)  # or joblib's idle for minutes


def measure(number, name, cap):
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=run_contender, args=(number, name, sender))
    child.start()
    sender.close()
    result, step = {"times": {}, "capped": None, "checks": {}, "skipped": None}, None
    while True:
        if not receiver.poll(cap if step else None):
            result["times"][step], result["capped"] = cap, step
            break
        kind, content = receiver.recv()
        step = content if kind == "start" else None
        if kind == "time":
            result["times"][content[0]] = content[1]
        elif kind != "start":
            result[kind] = content
            break
    if result["capped"]:  # an interrupt lets joblib take its workers along
        os.kill(child.pid, signal.SIGINT)
    child.join(5)
    child.kill()
    return result


def best_peer(results, step):
    times = [r["times"][step] for name, r in results.items() if name != OURS and step in r["times"]]
    return min(times, default=None)


def report(workload, results):
    print(f"{workload.group}: {workload.name}")
    for name, result in results.items():
        cells = [
            f"{step} {'>' if step == result['capped'] else ''}{seconds:.3g} s"
            + (
                f" ({peer / seconds:.1f}x)"
                if name == OURS and (peer := best_peer(results, step))
                else ""
            )
            for step, seconds in result["times"].items()
        ]
        cells += [f"{check} {value:.4g}" for check, value in result["checks"].items()]
        line = result["skipped"] or "".join(f"{cell:<22}  " for cell in cells)
        print(f"    {name:<18} {line}".rstrip(), flush=True)


def mean_ratios(records):
    """Return the geometric mean and the least of the ratios, by group and step."""
    ratios = defaultdict(list)
    for record in records:
        for step, seconds in record["results"][OURS]["times"].items():
            if (peer := best_peer(record["results"], step)) and peer >= SHORTEST_TIME:
                ratios[record["group"], step].append(min(peer / seconds, LARGEST_RATIO))
    return {key: (geometric_mean(values), min(values)) for key, values in ratios.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--cap", type=float, default=50, help="seconds allowed to a peer's step")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()
    records = []
    for number, workload in enumerate(all_workloads()):
        title = f"{workload.group}: {workload.name}".lower()
        if options.words and not any(word.lower() in title for word in options.words):
            continue
        results = {OURS: measure(number, OURS, None)}
        for name in () if options.alone or results[OURS]["skipped"] else workload.peers:
            results[name] = measure(
                number, name, None if name in workload.uncapped else options.cap
            )
        report(workload, results)
        records.append({"group": workload.group, "name": workload.name, "results": results})
        if options.json:
            options.json.write_text(json.dumps(records, indent=1))
    for (group, step), (mean, least) in mean_ratios(records).items():
        print(f"{group}, {step}: mean {mean:.1f}x, least {least:.1f}x")


if __name__ == "__main__":
    main()
