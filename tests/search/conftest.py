from functools import partial

import pytest

from tests import indexes


@pytest.fixture
def engine_of(folder, backend):
    return partial(indexes.engine_of, folder)
