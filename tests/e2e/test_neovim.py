"""A clash in a real Neovim, with no plugin."""

import json
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def nvim():
    if found := shutil.which("nvim"):
        return found
    advice = "This needs Neovim 0.11 or later on PATH as `nvim`."
    return pytest.fail(advice) if os.environ.get("CI") else pytest.skip(advice)


def test_a_clash_is_seen_and_answered_in_neovim(nvim, project):
    project.start_holding("Add tax", project.mark("Cart.total", "tax"))
    discount, _ = project.start("Add a discount", project.mark("Cart.total", "discount"))
    project.wait_for_column(discount, "needs-you")

    ran = project.run(nvim, "--clean", "-n", "--headless", "-l", Path(__file__).with_suffix(".lua"))

    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert seen["underlined"] == ["total"]
    assert "Add tax" in seen["message"] and "Add a discount" in seen["message"]
    titles = [title.partition(":")[0] for title in seen["offered"]]
    assert {"Others first", "Start a thread on this selection", "This first"} <= set(titles)
    project.wait_for_column(discount, "review")
    assert "# discount" in project.read()
