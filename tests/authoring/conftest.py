import pytest

from grader.execution import confinement
from grader.scoring.pool import Pool


@pytest.fixture(scope="session")
def pool():
    with Pool("a seed", jobs=1, confined=confinement.available()) as pool:
        yield pool
