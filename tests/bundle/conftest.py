"""Each test runs in a folder of its own, which starts with the kernels' sources."""

import os
import shutil

import pytest

pytest.register_assert_rewrite("machines")
from machines import HERE, run  # noqa: E402


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(HERE / "kernels", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed omnikern."""
    place = tmp_path_factory.mktemp("installed")
    run(os.environ["CMAKE"], "--install", os.environ["OMNIKERN_BUILD"], "--prefix", place)
    return place
