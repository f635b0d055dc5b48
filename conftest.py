"""Names that every docstring example may use."""

import numpy as np
import pytest
from hypothesis import settings

import vqlib

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _example_names(doctest_namespace):
    doctest_namespace.update(np=np, vqlib=vqlib)
