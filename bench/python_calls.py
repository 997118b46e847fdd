"""Times calls from Python on 8 points, interleaved with one NumPy ufunc call that does the same work."""

import statistics
import timeit

import numpy as np
import omnikern as omk

ROUNDS, CALLS = 21, 2000
BASELINE = "np.add(x, y, z)"
STATEMENTS = {
    BASELINE: "NumPy",
    "prepared()": "a prepared call",
    "add(a, b, c)": "a call on omnikern's arrays",
    "add(x, y, z)": "a call on NumPy's arrays",
    "add(a, b)": "a call that makes an omnikern array",
    "add(x, y)": "a call that makes a NumPy array",
    "run()": "a graph of that call",
    "(a + b).evaluate()": "an operator",
}


def main() -> None:
    omk.set_default_device("openmp")
    add = omk.kernel("double add(double x, double y) { return x + y; }", "add")
    x, y, z = np.arange(8.0), np.ones(8), np.zeros(8)
    a, b, c = omk.array(x), omk.array(y), omk.zeros(8)
    with c.device.queue.record() as graph:
        add(a, b, c)
    prepared = add.prepare(x, y, z)
    prepared()
    np.testing.assert_array_equal(z, x + y)

    # The ufunc is looked up beforehand, as the kernel is.
    names = dict(ufunc=np.add, add=add, prepared=prepared, run=graph.run, x=x, y=y, z=z, a=a, b=b, c=c)
    timers = {code: timeit.Timer(code.replace("np.add", "ufunc"), globals=names) for code in STATEMENTS}
    rounds = [{code: timer.timeit(CALLS) / CALLS for code, timer in timers.items()} for _ in range(ROUNDS)]
    for code, meaning in STATEMENTS.items():
        seconds = statistics.median(times[code] for times in rounds)
        ratio = statistics.median(times[code] / times[BASELINE] for times in rounds)
        print(f"{meaning:<38} {code:<20} {1e9 * seconds:7.0f} ns {ratio:6.2f}x")


if __name__ == "__main__":
    main()
