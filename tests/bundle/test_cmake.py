"""omnikern_add_kernels, from an installed omnikern."""

import shutil
from pathlib import Path

from machines import HERE, build_project, remove_sources, run_bare, started_processes, traced


def test_a_program_is_one_file_and_follows_its_headers(prefix):
    source = Path(shutil.copytree(HERE / "project", "my project"))
    (source / "my headers").mkdir()
    shutil.copy("springs.c", source)
    header = Path(shutil.copy("material.h", source / "my headers"))
    remove_sources()
    build_project(source, "my build", prefix)
    shutil.copy("my build/program", "first")
    assert "no work to do" in build_project(source, "my build", prefix)

    header.write_text(header.read_text() + "/* a later thought */\n")
    assert "Compiling the kernels" in build_project(source, "my build", prefix)
    shutil.copy("my build/program", "second")
    assert (
        b"later thought" in Path("second").read_bytes() and b"later thought" not in Path("first").read_bytes()
    )

    shutil.rmtree(source)
    shutil.rmtree("my build")
    printed = run_bare(*traced("./second"))
    assert "[6, -2]" in printed and "[14, 28]" in printed
    assert started_processes() == []
