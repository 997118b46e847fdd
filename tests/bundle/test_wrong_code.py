"""A bundle never gives a kernel another's code, or that of a source which has changed."""

import shutil
from pathlib import Path

from machines import OMNIKERN, compile_bundle, run, run_bare

F = (OMNIKERN, "run", "k.c:f", "x=1")
TIMES_N = '#include "n.h"\ndouble f(double x) { return x * N; }\n'


def write(files):
    for path, text in files.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text)


def write_folders():
    write({"k.c": TIMES_N, "two/n.h": "#define N 2\n", "three/n.h": "#define N 3\n"})


def remove_folders():
    Path("k.c").unlink()
    shutil.rmtree("two")
    shutil.rmtree("three")


def test_two_bundles_with_one_path_need_the_file_to_tell_them_apart():
    for number in (2, 3):
        write({"k.c": TIMES_N, "n.h": f"#define N {number}\n"})
        compile_bundle("k.c:f", path=f"{number}.omk")
    Path("k.c").unlink()
    assert "result = 3" in run_bare(*F, OMNIKERN_BUNDLE="2.omk:3.omk")
    Path("n.h").unlink()
    message = run_bare(*F, OMNIKERN_BUNDLE="2.omk:3.omk", status=1)
    assert "two different kernels are called k.c:f, one in 2.omk and one in 3.omk" in message
    assert "result = 2" in run_bare(*F, OMNIKERN_BUNDLE="2.omk:2.omk")


def test_include_folders_tell_kernels_of_one_bundle_apart():
    write_folders()
    for folders in (["-Itwo"], ["-Ithree", "-Itwo"]):
        run(*F, *folders, OMNIKERN_RECORD="run.recording")
    compile_bundle("--recording", "run.recording")
    remove_folders()
    assert "result = 2" in run_bare(*F, "-I./two", OMNIKERN_BUNDLE="app.omk")
    assert "result = 3" in run_bare(*F, "-Ithree", "-Itwo", OMNIKERN_BUNDLE="app.omk")
    assert "two different kernels" in run_bare(*F, OMNIKERN_BUNDLE="app.omk", status=1)


def test_a_header_does_not_stand_in_for_that_of_another_folder():
    write_folders()
    compile_bundle("k.c:f", "-Itwo")
    remove_folders()
    message = run_bare(*F, "-Ithree", OMNIKERN_BUNDLE="app.omk", status=1)
    assert "app.omk holds k.c:f for other include folders: two" in message


def test_two_texts_that_no_program_could_tell_apart_are_refused():
    for number in (2, 3):
        write({"k.c": TIMES_N, "n.h": f"#define N {number}\n"})
        run(*F, OMNIKERN_RECORD="run.recording")
    Path("n.h").unlink()
    words = ("--recording", "run.recording", "--target", "cpu", "-o", "app.omk")
    assert "two different kernels are called k.c:f" in run(OMNIKERN, "compile", *words, status=1)


def test_a_header_that_has_moved_and_changed_wins():
    write({"k.c": TIMES_N, "n.h": "#define N 2\n", "three/n.h": "#define N 3\n"})
    compile_bundle("k.c:f", "-Ithree")
    Path("n.h").unlink()
    assert "result = 3" in run(*F, "-Ithree", OMNIKERN_BUNDLE="app.omk")


def test_a_file_that_is_only_asked_about_is_a_part_of_the_source():
    write({"k.c": 'double f(double x) {\n#if __has_include("on.h")\nx = 5;\n#endif\nreturn x; }\n'})
    compile_bundle("k.c:f", path="off.omk")
    write({"on.h": ""})
    compile_bundle("k.c:f", path="on.omk")
    assert "has changed" in run_bare(*F, OMNIKERN_BUNDLE="off.omk", status=1)
    Path("on.h").unlink()
    assert "result = 5" in run(*F, OMNIKERN_BUNDLE="on.omk")


def test_a_precision_that_only_a_macro_names_counts():
    write({"k.c": "#define T(name) omk_##name##_t\ndouble f(double x) { return x * sizeof(T(real)); }\n"})
    compile_bundle("k.c:f")
    assert "result = 4" in run_bare(*F, "--device=cpu,precision=single", OMNIKERN_BUNDLE="app.omk")


def test_a_header_that_only_the_compiler_finds_gets_a_warning(tmp_path):
    write({"k.c": TIMES_N.replace('"n.h"', "<n.h>"), "two/n.h": "#define N 2\n"})
    said = run(OMNIKERN, "compile", "k.c:f", "--target", "cpu", "-o", "app.omk", CPATH=tmp_path / "two")
    assert "will not notice a change to some headers of k.c:f" in said


def test_compile_takes_nothing_from_the_bundle_that_it_replaces():
    write({"k.c": TIMES_N, "n.h": "#define N 2\n"})
    compile_bundle("k.c:f", path="a:b.omk", OMNIKERN_BUNDLE="a:b.omk")
    Path("n.h").unlink()
    assert "result = 2" in run_bare(*F, OMNIKERN_BUNDLE="a:b.omk")
    words = ("k.c:f", "--target", "cpu", "-o", "a:b.omk")
    assert "cannot find the file" in run(OMNIKERN, "compile", *words, OMNIKERN_BUNDLE="a:b.omk", status=1)
