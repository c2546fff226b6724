import os
import platform

import pytest


@pytest.fixture(
    params=["", " -mno-avx512f", " -march=x86-64"] if platform.machine() == "x86_64" else [""]
)
def each_vector_width(request, monkeypatch):
    """Compile for this processor and, on x86-64, also for narrower vectors."""
    monkeypatch.setenv("CXX", os.environ.get("CXX", "c++") + request.param)
