from tests.search.conftest import engine_of, write  # noqa: F401
