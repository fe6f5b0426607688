"""Every kind of machine gives the bits that x86-64 Linux stored."""

import json
from pathlib import Path

import pytest

from bits import hashes_of
from parts import PARTS, save_parts

STORED = json.loads(Path(__file__).with_name("part_hashes.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_parts(tmp_path_factory.mktemp("parts"))


@pytest.mark.parametrize("name", PARTS)
def test_a_parts_state_and_its_frame_on_the_cpu(name, folder):
    assert hashes_of(folder, name) == STORED[name]
