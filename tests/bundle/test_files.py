"""The file itself: that it is as docs/formats.md says, is reproducible, and is refused when it is bad."""

import hashlib
import re
import shutil
from pathlib import Path

import pytest
from machines import HERE, OMNIKERN, compile_bundle, run, run_bare, simulated

KEPT = (HERE / "version-1/kernels.omk").read_bytes()
HEADER, ROW = 69, 134
FORCE = (OMNIKERN, "run", "springs.c:force", "material={4, 1}", "x={1, 3}")


def digest(data, digits):
    return hashlib.sha256(data).hexdigest()[:digits].encode()


def checked(line):
    return line + digest(line, 16) + b"\n"


def read_entries(data):
    """A reader that follows the documentation alone. Gives each name's label and content."""
    size, count = (int(word, 16) for word in data[18:HEADER].split()[:2])
    assert data[:HEADER] == checked(b"omnikern bundle 1\n%016x %016x " % (len(data), count)) and size == len(
        data
    )
    entries = {}
    for number in range(count):
        row = data[HEADER + number * ROW :][:ROW]
        index, key, offset, length, checksum, _ = row.split()
        assert row == checked(row[:-17]) and int(index, 16) == number
        entry = data[int(offset, 16) :][: int(length, 16)]
        assert digest(entry, 32) == checksum
        parts = []
        for _ in range(3):
            length, entry = entry.split(b":", 1)
            parts.append(entry[: int(length)])
            entry = entry[int(length) :]
        assert digest(parts[0], 32) == key
        entries[parts[0]] = parts[1:]
    return entries


def write_entries(entries):
    rows, body = b"", b""
    for number, name in enumerate(sorted(entries, key=lambda name: digest(name, 32))):
        entry = b"".join(b" %d:%s" % (len(part), part) for part in (name, *entries[name])) + b"\n"
        offset = HEADER + len(entries) * ROW + len(body)
        rows += checked(
            b"%016x %s %016x %016x %s " % (number, digest(name, 32), offset, len(entry), digest(entry, 32))
        )
        body += entry
    return (
        checked(b"omnikern bundle 1\n%016x %016x " % (HEADER + len(rows) + len(body), len(entries)))
        + rows
        + body
    )


def test_the_documented_layout_gives_the_same_bytes():
    for data in (KEPT, compile_bundle("springs.c:force").read_bytes()):
        entries = read_entries(data)
        assert write_entries(entries) == data
        header = Path("material.h").read_bytes()
        assert entries[b"file " + digest(header, 64)] == [b"material.h", header]


def test_another_folder_and_an_empty_cache_give_the_same_bytes(tmp_path, monkeypatch):
    first = compile_bundle("others.h:scale").read_bytes()
    monkeypatch.chdir(shutil.copytree(HERE / "kernels", tmp_path / "elsewhere"))
    assert compile_bundle("others.h:scale", OMNIKERN_CACHE_DIR=tmp_path / "empty").read_bytes() == first


def flipped(at):
    return KEPT[:at] + bytes([KEPT[at] ^ 1]) + KEPT[at + 1 :]


def with_huge_rows():
    count = int(KEPT[35:51], 16)
    rows = [KEPT[HEADER + number * ROW :][:ROW] for number in range(count)]
    huge = b"".join(checked(row[:67] + b"7" * 16 + row[83:-17]) for row in rows)
    return KEPT[:HEADER] + huge + KEPT[HEADER + len(huge) :]


BAD = {
    "empty": (b"", "is empty"),
    "short header": (KEPT[:30], "is truncated: it has 30 bytes"),
    "half": (
        KEPT[: len(KEPT) // 2],
        f"is truncated: it has {len(KEPT) // 2} bytes, and its header says {len(KEPT)}",
    ),
    "longer": (KEPT + b"\n", "is damaged"),
    "text": (b"#!/bin/sh\n" * 20, "is not a bundle"),
    "newer": (KEPT.replace(b"bundle 1", b"bundle 2", 1), "of format 2, and omnikern .* reads up to format 1"),
    "header": (flipped(40), "is damaged: its header"),
    "index": (flipped(HEADER + int(KEPT[35:51], 16) // 2 * ROW + 20), "is damaged: its index"),
    "source": (flipped(KEPT.index(b"is_soft ?")), "is damaged: an entry"),
    "count": (
        checked(KEPT[:35] + b"f" * 16 + b" ") + KEPT[HEADER:],
        "cannot hold 18446744073709551615 entries",
    ),
    "sizes": (with_huge_rows(), "its index asks for 8608480567731124087"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_bundle_is_named(fault):
    data, saying = BAD[fault]
    Path("bad.omk").write_bytes(data)
    assert re.search(f"bad.omk .*{saying}", run(OMNIKERN, "inspect", "bad.omk", status=1))
    assert re.search(f"bad.omk .*{saying}", run_bare(*FORCE, OMNIKERN_BUNDLE="bad.omk", status=1))


def test_altered_code_is_never_loaded():
    data = compile_bundle("springs.c:force").read_bytes()
    Path("bad.omk").write_bytes(data.replace(b"omk_entry", b"omk_entrz"))
    assert "bad.omk is damaged" in run_bare(*FORCE, OMNIKERN_BUNDLE="bad.omk", status=1)


def rewrite(change):
    entries = read_entries(compile_bundle("springs.c:force").read_bytes())
    change(entries)
    Path("app.omk").write_bytes(write_entries(entries))


def test_code_for_instructions_that_the_processor_lacks_is_never_loaded():
    def add_need(entries):
        entries[b"contents"][1] = b"generator 1:0\ntarget 10:cpu:native 7:avx4096\n"

    rewrite(add_need)
    message = run_bare(*FORCE, OMNIKERN_BUNDLE="app.omk", status=1)
    assert (
        "app.omk has no code for this device: it holds cpu:native (this processor lacks avx4096)" in message
    )
    assert "bundled" not in message


@pytest.mark.skipif(" avx " not in Path("/proc/cpuinfo").read_text(), reason="it needs x86's wider vectors")
def test_wider_vectors_win_over_more_instructions():
    def split_target(entries):
        entries[b"contents"][1] = (
            b"generator 1:0 target 8:cpu:many 16:sse3 popcnt cx16 target 8:cpu:wide 3:avx"
        )
        for name in [name for name in entries if name.startswith(b"code ")]:
            for target in (b"cpu:many", b"cpu:wide"):
                entries[b"code %s %s" % (target, name.split(b" ", 2)[2])] = entries[name]

    rewrite(split_target)
    log = run_bare(*FORCE, OMNIKERN_BUNDLE="app.omk")
    assert "for cpu:wide" in log and "cpu:many" not in log


@pytest.mark.parametrize("fault", ["from another release", "needs a missing library"])
def test_a_variant_that_cannot_serve_gives_way_to_the_general_one(fault):
    def spoil_variants(entries):
        for name in [name for name in entries if b" variant " in name]:
            if fault == "from another release":
                entries[name.replace(b" variant ", b" variant 0")] = entries.pop(name)
            else:
                entries[name][1] = b"no library"

    rewrite(spoil_variants)
    log = run_bare(*FORCE, OMNIKERN_BUNDLE="app.omk")
    assert "[6, -2]" in log and "(general)" in log and "(variant)" not in log


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        (["broken.c:broken"], "broken.c:3"),
        (["broken.c:absent"], "absent"),
        (["unfinished.c:unfinished"], "helper"),
        (["others.h:scale", "--target", "cpu:pentium"], "cpu:native"),
        (["others.h:scale", "--target", "tpu:v5"], "is not a target"),
        (["others.h:scale", "--recording", "missing"], "cannot read missing"),
    ],
)
def test_a_failed_compile_leaves_the_earlier_file_whole(words, saying):
    Path("broken.c").write_text("double broken(double x)\n{\n    return y;\n}\n")
    Path("unfinished.c").write_text(
        "double helper(double);\ndouble unfinished(double x) { return helper(x); }\n"
    )
    Path("app.omk").write_bytes(KEPT)
    before = sorted(Path().iterdir())
    assert saying in run(OMNIKERN, "compile", *words, "--target", "cpu:native", "-o", "app.omk", status=1)
    assert Path("app.omk").read_bytes() == KEPT and sorted(Path().iterdir()) == before


def test_a_source_is_not_replaced_by_its_bundle():
    message = run(OMNIKERN, "compile", "springs.c:force", "--target", "cpu", "-o", "material.h", status=1)
    assert "material.h is one of the files that are read" in message
    assert Path("material.h").read_bytes() == (HERE / "kernels/material.h").read_bytes()


@pytest.mark.parametrize(
    "words",
    ["compile", "compile a.c:f -o a.omk", "compile --target cpu -o a.omk", "inspect", "inspect a --target b"],
)
def test_wrong_usage(words):
    run(OMNIKERN, *words.split(), status=2)


def test_inspect_lists_the_contents_and_extracts_ptx():
    compile_bundle("others.h:scale", targets=["cuda:compute_80", "cuda:sm_80"], **simulated("cuda"))
    listing = run(OMNIKERN, "inspect", "app.omk")
    assert "others.h:scale (const double x[1], OMK_OUT double y[1])" in listing
    assert "target cuda:compute_80: PTX" in listing and "target cuda:sm_80: cubins" in listing
    assert re.search(r"general +others.h:scale", listing)
    paths = run(
        OMNIKERN, "inspect", "app.omk", "--extract", "my code", "--target", "cuda:compute_80"
    ).splitlines()
    assert sorted(paths) == sorted(map(str, Path("my code").glob("*.ptx"))) and len(paths) > 2
    for text in map(Path.read_text, map(Path, paths)):
        assert ".target sm_80" in text and ".entry omk_entry" in text and "\0" not in text
