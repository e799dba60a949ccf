import os

import pytest

from tests.conformance.driver import drivers


@pytest.fixture
def install(project):
    """Puts an agent on the project's PATH, set up for the scripted model, and returns its driver."""

    def install_agent(kind):
        program = kind.installed()
        if program is None:
            missing = f"{kind.title} is not installed for the tests. `source .ci/agents.sh` installs it."
            (pytest.fail if os.environ.get("WEFT_REQUIRE_AGENTS") else pytest.skip)(missing)
        folder = project.home / "bin"
        folder.mkdir(exist_ok=True)
        (folder / kind.program).symlink_to(program)
        project.environment["PATH"] = f"{folder}{os.pathsep}{project.environment['PATH']}"
        driver = kind(project)
        driver.teach(project.model)
        driver.configure()
        return driver

    return install_agent


@pytest.fixture(params=drivers(), ids=lambda kind: kind.name)
def agent(request, install):
    return install(request.param)
