from itertools import count

import pytest

from tests.inspection import samples


@pytest.fixture
def edition(tmp_path):
    numbers = count()
    return lambda *args, **cells: samples.edition(tmp_path / str(next(numbers)), *args, **cells)


@pytest.fixture(scope="session")
def homework(tmp_path_factory):
    return samples.edition(tmp_path_factory.mktemp("homework"))


@pytest.fixture(params=["stamped", "no metadata"])
def stamped(request):
    return request.param == "stamped"


@pytest.fixture
def file(homework, stamped):
    return samples.File(homework, stamped)
