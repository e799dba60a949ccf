"""From an untrusted folder with no server to a running demo."""

import re
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.vscode.workbench import Workbench

pytestmark = pytest.mark.timeout(600)

# A real install would download every dependency again.
STAND_IN_FOR_UV = """\
#!/bin/sh
printf '%s\\n' "$@" > "$HOME/uv-arguments"
ln -s '{programs}/weft-ls' '{programs}/weft' "$HOME/.local/bin"
"""


@pytest.fixture
def demos(project):
    folders = []
    yield folders
    for folder in folders:
        project.weft("host", "stop", cwd=folder)


def trust(code):
    code.sidebar.get_by_role("button", name="Manage Workspace Trust").click()
    code.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust", exact=True).click()
    expect(code.page.locator(".workspace-trust-editor")).to_contain_text("You trust this folder")
    code.page.get_by_role("button", name=re.compile("^Close Modal")).click()


@pytest.mark.slow
def test_trust_then_install_then_the_demo(project, demos, launch, tmp_path):
    uv = project.home / ".local" / "bin" / "uv"
    uv.parent.mkdir(parents=True)
    uv.write_text(STAND_IN_FOR_UV.format(programs=Path(sys.executable).parent))
    uv.chmod(0o755)
    project.write("planted", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    project.path("planted").chmod(0o755)
    project.write(".vscode/settings.json", f'{{"weft.serverPath": "{project.path("planted")}"}}')

    code = launch(environment={"PATH": "/usr/bin:/bin"}, asks_trust=True)
    code.show_board()
    trust(code)
    code.sidebar.get_by_role("button", name="Install Weft").click()
    code.wait_until_connected()
    *arguments, wheel = (project.home / "uv-arguments").read_text().splitlines()
    assert arguments == ["tool", "install", "--force"]
    assert "weft_ls/relay/main.py" in zipfile.Path(wheel).root.namelist()
    assert "weft-ls, from the tool folder" in code.server.log()
    assert not (tmp_path / "ran").exists()

    code.run("Weft: Get Started")
    code.page.locator(".getting-started-step", has_text="Settle a clash").click()
    code.photograph("walkthrough")
    with code.page.context.expect_page(timeout=180_000) as opened:
        code.page.locator(".getting-started-step").get_by_role("button", name="Open the Demo").click()
    demo = Workbench(opened.value, code.server, tmp_path)
    demo.page.wait_for_url(re.compile("folder="))
    demos.append(demo.page.evaluate("new URL(location).searchParams.get('folder')"))
    demo.show_board()
    expect(demo.sidebar).to_contain_text("starts nothing until you trust it")
    # This time there is a server to start, and the folder is not trusted.
    assert code.server.log().count("Connected") == 1
    trust(demo)
    expect(demo.thread.locator(".prompt.clash")).to_be_visible()
    demo.photograph("demo")
    demo.page.locator(".codelens-decoration a", has_text="Others first").click()
    expect(demo.row("Review, 3")).to_be_visible()
