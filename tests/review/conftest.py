import pytest

from tests.support.bench import Bench


@pytest.fixture
async def bench(tmp_path, monkeypatch):
    made = Bench(tmp_path.resolve(), monkeypatch)
    yield made
    await made.close()
