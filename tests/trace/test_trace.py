"""OMNIKERN_TRACE, from outside the process. TRACE_CLIENT names the program that client.c makes."""

import itertools
import json
import os
import re
import resource
import signal
import subprocess
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest

LAUNCH_BYTES = 2 * 8 * 1000
RANK_VARIABLES = ["OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"]
# It has the events of an asynchronous device, and needs no driver.
ASYNCHRONOUS = "check"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in RANK_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def run(*steps, device="serial", trace="t.json", env=None, status=0, **options):
    env = {**os.environ, "OMNIKERN_TRACE": trace, "OMNIKERN_LOG": "warning", **(env or {})}
    status = -signal.SIGKILL if "die" in steps else status
    command = [os.environ["TRACE_CLIENT"], device, *steps]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == status, result.stderr
    return result


def files():
    return sorted(map(str, Path().iterdir()))


def spans(path="t.json"):
    """Checks the format, and gives the complete events, each with its track's name."""
    events = json.loads(Path(path).read_bytes().decode(), parse_float=Decimal)
    assert events[0]["name"] == "process_name"
    assert {event["pid"] for event in events} == {events[0]["pid"]}
    assert {event["ph"] for event in events} <= {"M", "X"}
    names = {e["tid"]: e["args"]["name"] for e in events if e["ph"] == "M" and e["name"] == "thread_name"}
    found = [{**e, "track": names[e["tid"]], "end": e["ts"] + e["dur"]} for e in events if e["ph"] == "X"]
    assert all(span["dur"] >= 0 for span in found)
    for _, track in itertools.groupby(sorted(found, key=lambda s: (s["tid"], s["ts"])), lambda s: s["tid"]):
        for first, second in itertools.pairwise(track):
            assert second["ts"] >= first["end"] or second["end"] <= first["end"]
    return found


def named(name, path="t.json"):
    return [span for span in spans(path) if span["name"] == name]


def rows(summary):
    """From each kernel's name to its other columns."""
    pattern = r"^ *(\d+) +(\S+) +(\S+) +(-|\S+ \S*B) +(\S+) +(\S+)  (.*)$"
    return {row[-1]: row[:-1] for row in re.findall(pattern, summary, re.MULTILINE)}


def calls(summary):
    return {name: int(row[0]) for name, row in rows(summary).items()}


@pytest.mark.parametrize(
    ("device", "track", "ending"),
    [
        ("serial", "main thread", []),
        (ASYNCHRONOUS, "check:0 default queue", []),
        ("serial", "main thread", ["close"]),
    ],
)
def test_it_holds_each_launch_and_has_a_summary_beside_it(device, track, ending):
    before = time.clock_gettime_ns(time.CLOCK_MONOTONIC)
    assert run("launch=3", *ending, device=device).stderr == ""
    after = time.clock_gettime_ns(time.CLOCK_MONOTONIC)
    launches = named("twice")
    assert [(span["track"], span["args"]["bytes"]) for span in launches] == 3 * [(track, LAUNCH_BYTES)]
    assert all(before < 1000 * span["ts"] < 1000 * span["end"] < after for span in launches)
    assert files() == ["t.json", "t.json.txt"]
    summary = Path("t.json.txt").read_text()
    assert "measured for this summary" in summary
    count, total = rows(summary)["twice"][:2]
    assert count == "3"
    assert abs(Decimal(total) - sum(span["dur"] for span in launches) / 1000) <= Decimal("0.0005")


def test_the_summary_works_out_rates_and_keeps_a_bounded_number_of_names():
    run("names=1030")
    summary = Path("t.json.txt").read_text()
    bandwidth = float(re.search(r"bandwidth is (\S+) GB/s", summary)[1])
    table = rows(summary)
    assert len(table) == 1025
    assert next(iter(table)) == "(others)"
    *columns, share = table["(others)"]
    assert columns == ["6", "12.000", "2000.0", "22.8 MiB", "2.0"]
    assert 200 / (bandwidth + 0.051) - 0.051 <= float(share.rstrip("%")) <= 200 / (bandwidth - 0.049) + 0.051


def test_compiling_and_loading_are_spans(tmp_path):
    for verb in ["compile", "load"]:
        run("launch=2", "die", env={"OMNIKERN_CACHE_DIR": str(tmp_path / "cache")})
        assert [span["name"] for span in spans()] == [f"{verb} <source>:twice", "twice", "twice"]


def test_a_killed_process_leaves_what_it_had_waited_for():
    run("copy=write", "launch=2", "copy=read", "launch=5", "die", device=ASYNCHRONOUS)
    on_queue = [(span["name"], span["args"]["bytes"]) for span in spans() if "queue" in span["track"]]
    assert on_queue == [("copy from host", 8000), *2 * [("twice", LAUNCH_BYTES)], ("copy to host", 8000)]


def test_a_queue_keeps_a_bounded_number_of_events():
    run("launch=1030", "die", device=ASYNCHRONOUS)
    assert len(named("twice")) == 1030 - 1024


@pytest.mark.parametrize(("device", "track"), [("serial", "thread"), (ASYNCHRONOUS, "check:0 queue")])
def test_each_thread_or_queue_has_a_track(device, track):
    run("threads=50", "die", device=device)
    assert list(Counter(span["tid"] for span in named("twice")).values()) == [50, 50, 50]
    assert {span["track"] for span in named("twice")} == {track}


def test_work_that_pocl_has_yet_to_compile_is_waited_for_at_exit(tmp_path):
    vendor = Path("/etc/OpenCL/vendors/pocl.icd")
    if not vendor.exists():
        pytest.skip("it needs PoCL")
    env = {"OCL_ICD_VENDORS": str(vendor), "POCL_CACHE_DIR": str(tmp_path / "pocl")}
    run("launch=1", "copy=read", "graph=3", device="opencl", env=env)
    assert calls(Path("t.json.txt").read_text()) == {"twice": 1, "copy to host": 1, "twice+twice": 3}


def test_a_graph_shows_its_merged_kernels():
    run("graph=4")
    assert len(named("twice+twice")) == 4
    assert calls(Path("t.json.txt").read_text()) == {"twice+twice": 4}


def test_any_name_is_valid_json():
    good = 'a"b\\c\n\t\x01é€𝛑'
    bad = [
        b"\xff",
        b"\xc3",
        b"\xc0\x80",
        b"\xe0\x80\x80",
        b"\xed\xa0\x80",
        b"\xf4\x90\x80\x80",
        b"\xf8\x88\x80\x80",
    ]
    run(f"span={good}", *(b"span=" + name for name in bad), "span=" + "é" * 300, "die")
    expected = [good, *("\ufffd" * len(name) for name in bad), "é" * 99 + "\ufffd"]
    assert [(span["name"], span["ts"], span["dur"]) for span in spans()] == [(n, 1, 2.5) for n in expected]


@pytest.mark.parametrize(
    ("pattern", "env", "name"),
    [
        *(("t.json", {variable: "3"}, r"t\.rank3\.json") for variable in RANK_VARIABLES),
        ("t.json", {"SLURM_PROCID": "0", "OMPI_COMM_WORLD_RANK": "2"}, r"t\.rank2\.json"),
        ("./t", {"PMI_RANK": "1"}, r"t\.rank1"),
        ("t.%r", {"PMI_RANK": "1"}, r"t\.1"),
        ("%r-%p-%%-%x.json", {"PMI_RANK": "nonsense"}, r"0-\d+-%-%x\.json"),
    ],
)
def test_the_name_tells_ranks_apart(pattern, env, name):
    run("launch=1", "die", trace=pattern, env=env)
    (path,) = files()
    assert re.fullmatch(name, path)
    assert len(named("twice", path)) == 1


@pytest.mark.parametrize(("step", "count"), [("fork=4", 4), ("fork=0", 7)])
def test_a_child_has_files_of_its_own(step, count):
    child = f"t.pid{run('launch=2', step, 'launch=1').stdout.strip()}.json"
    assert files() == ["t.json", "t.json.txt", child, f"{child}.txt"]
    for path, launches in [("t.json", 3), (child, count)]:
        assert len(named("twice", path)) == launches
        assert calls(Path(f"{path}.txt").read_text()) == {"twice": launches}


def test_the_summary_stays_beside_the_trace_when_the_folder_changes(monkeypatch):
    Path("100%r/inner").mkdir(parents=True)
    monkeypatch.chdir("100%r")
    Path("t.json").write_text("an older, longer trace" * 1000)
    run("cd=inner", "launch=1")
    assert files() == ["inner", "t.json", "t.json.txt"]
    assert len(named("twice")) == 1


@pytest.mark.parametrize("path", ["missing/t.json", ".", "pipe", "/dev/null"])
def test_a_path_that_cannot_be_written_is_reported_once_and_stops_nothing(path):
    os.mkfifo("pipe")
    messages = run("launch=3", "die", trace=path).stderr
    assert re.fullmatch(rf"omnikern: warning: cannot write the trace to \S*{path}: .+\n", messages)
    assert files() == ["pipe"]


def test_a_file_that_cannot_grow_stays_valid():
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))  # LLVM's OpenMP needs 1024 for itself

    messages = run(*50 * ["span=a"], "die", preexec_fn=limit_size).stderr
    assert messages.count("cannot write the trace") == 1
    assert 5 < len(spans()) < 50


def test_a_profile_and_the_trace_count_apart():
    printed = run("launch=1", "profile=2", "launch=4", "summary").stdout
    assert calls(printed) == {"twice": 2}
    assert calls(Path("t.json.txt").read_text()) == {"twice": 7}


def test_a_profile_outlives_its_device_and_writes_no_file():
    printed = run("profile=2", "close", "summary", trace="").stdout
    assert calls(printed) == {"twice": 2}
    assert "measured for this summary" in printed
    assert files() == []
