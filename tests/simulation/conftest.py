import os
import platform

import pytest


@pytest.fixture(params=["", " -march=x86-64"] if platform.machine() == "x86_64" else [""])
def each_vector_width(request, monkeypatch):
    """Compile for this processor and, on x86-64, also for the narrowest vectors."""
    monkeypatch.setenv("CXX", os.environ.get("CXX", "c++") + request.param)
