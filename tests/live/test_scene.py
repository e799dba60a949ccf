"""`make live`: the demo's scene against a real model, with the Claude login of whoever runs it."""

import os

import pytest

from tests.live.scene import assert_all_three_jobs_are_done, play
from weft_ls.demo.project import create_project

# Read at import, before any fixture can swap the environment for an isolated one.
OWN_ENVIRONMENT = dict(os.environ)


@pytest.mark.skipif(OWN_ENVIRONMENT.get("WEFT_LIVE") != "1", reason="spends money; run `make live`")
@pytest.mark.timeout(1800)
def test_the_scene_holds_with_a_real_model(tmp_path):
    environment = {**OWN_ENVIRONMENT, "WEFT_HOME": str(tmp_path / "weft")}
    folder = tmp_path.resolve() / "shop"
    create_project(folder, environment)
    assert_all_three_jobs_are_done(play(folder, environment))
