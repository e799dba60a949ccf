import logging
import os

import pytest

from tests.agents.rig import Rig
from weft_ls.demo.model import ScriptedModel


@pytest.fixture
async def rig(tmp_path, monkeypatch, caplog):
    with ScriptedModel() as model:
        rig = Rig(tmp_path.resolve(), model)
        # Whatever goes wrong in the adapter, an agent must never see this machine's own logins.
        for name in list(os.environ):
            if name != "PYTEST_CURRENT_TEST":
                monkeypatch.delenv(name)
        yield rig
        await rig.close()
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, "the adapter logged an error and carried on"
