import functools

import pytest

from tests.neovim.neovim import Neovim
from tests.neovim.terminal import require


@pytest.fixture(params=["nvim", "nvim-0.11"])
def nvim(request):
    advice = f"This needs Neovim on PATH as `{request.param}`. `source .ci/neovim.sh` installs it."
    return require(request.param, advice)


@pytest.fixture
def neovim(nvim, project, running_host):
    return functools.partial(Neovim, nvim, project)
