"""Compares omnikern with NumPy on random expressions, views and reductions."""

import argparse
import multiprocessing
import shlex
import sys
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
from binding import Device, Refusal
from trials import Report, Trial, plan

# The share of a result that may be left uncompared, on average, besides a few whole results for short runs.
OPEN_LIMIT, SPARE_RESULTS = 0.05, 3


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libomnikern.so")
    parser.add_argument(
        "--device", action="append", metavar="SPEC", help="trials take turns on these (openmp)"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=300, help="at least so many, over all devices (300)")
    parser.add_argument("--jobs", type=int, default=1, help="processes at a time (1)")
    parser.add_argument("--trial", type=int, help="run only this trial, and describe it")
    options = parser.parse_args()
    options.device = options.device or ["openmp"]
    if options.cases < 1 or options.jobs < 1:
        parser.error("--cases and --jobs must be at least 1")
    return options


def trial_numbers(options):
    if options.trial is not None:
        return [options.trial] * len(options.device)
    count = cases = 0
    while cases < options.cases:
        cases += plan(options.seed, count)[2]
        count += 1
    return list(range(count))


def work(options, spec, numbers, pipe):
    """Sends why the device cannot be used, or None, and then a report for each trial."""
    np.seterr(all="ignore")
    warnings.simplefilter("ignore", RuntimeWarning)
    try:
        device = Device(options.library, spec)
    except (OSError, Refusal) as error:
        pipe.send(str(error))
        return
    has_fp64 = device.device_property(device.handle, "fp64")
    pipe.send(None if has_fp64 else "the trials need fp64")
    for number in numbers if has_fp64 else []:
        pipe.send(Trial(device, options.seed, number).run())
    device.close()


class Run:
    def __init__(self, options):
        self.options, self.lock = options, Lock()
        self.kinds, self.devices, self.elements = defaultdict(Counter), defaultdict(Counter), Counter()
        self.problems = []

    def record(self, spec, number, report):
        options = self.options
        with self.lock:
            for counts in self.kinds[report.kind], self.devices[spec]:
                counts.update(cases=report.cases, failures=len(report.failures))
            self.elements.update(report.elements)
            if report.failures or options.trial is not None:
                words = [sys.executable, sys.argv[0], options.library, "--device", spec]
                print(f"{'FAILED' if report.failures else 'passed'}: {report.kind} on {spec}")
                print("".join(f"  {line}\n" for line in report.failures + report.notes), end="")
                print(f"  {shlex.join(words)} --seed {options.seed} --trial {number}\n", flush=True)

    def run_share(self, spec, numbers):
        """In a process of its own. If that dies, its trial has failed, and another goes on with the rest."""
        context = multiprocessing.get_context("spawn")
        while numbers:
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=work, args=(self.options, spec, numbers, sender))
            process.start()
            sender.close()
            if problem := receive(receiver, "it ended the process"):
                self.problems.append(f"cannot use {spec}: {problem}")
                numbers = []
            while numbers and (report := receive(receiver, None)):
                self.record(spec, numbers.pop(0), report)
            process.join()
            ending = f"the process ended with status {process.exitcode}"
            if numbers:
                self.record(spec, numbers[0], Report(*plan(self.options.seed, numbers.pop(0))[1:], [ending]))
            elif process.exitcode != 0:
                self.problems.append(f"after the last trial on {spec}, {ending}")

    def summarise(self):
        """Says whether the run passed."""
        total, elements = sum(self.kinds.values(), Counter()), self.elements
        print(f"{'':24}{'cases':>8}{'failures':>10}")
        for name, counts in [*sorted(self.kinds.items()), *sorted(self.devices.items()), ("all", total)]:
            print(f"{name:24}{counts['cases']:8}{counts['failures']:10}")
        count, open_share = max(1, elements["all"]), elements["open_shares"] / max(1, elements["results"])
        print(f"{elements['refusals']} cases in which NumPy raises")
        print(f"{elements['all']} elements: {elements['open'] / count:.2%} uncompared,", end=" ")
        print(f"{elements['loose'] / count:.2%} loosely compared")
        print(f"{elements['results']} results: {open_share:.2%} of each uncompared, on average")
        if elements["open_shares"] > OPEN_LIMIT * elements["results"] + SPARE_RESULTS:
            self.problems.append(f"over {OPEN_LIMIT:.0%} was left uncompared")
        for problem in self.problems:
            print(f"FAILED: {problem}")
        return not self.problems and total["failures"] == 0


def receive(pipe, at_end):
    try:
        return pipe.recv()
    except EOFError:
        return at_end


def main():
    options = parse_options()
    run, numbers, specs = Run(options), trial_numbers(options), options.device
    stride = len(specs) * options.jobs
    with ThreadPoolExecutor(options.jobs) as pool:
        shares = [
            pool.submit(run.run_share, specs[i % len(specs)], numbers[i::stride]) for i in range(stride)
        ]
    for share in shares:
        share.result()
    return 0 if run.summarise() else 1


if __name__ == "__main__":
    sys.exit(main())
