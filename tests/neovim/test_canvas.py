"""The buffer that the board and threads are drawn in."""

import subprocess
from pathlib import Path

from tests.neovim.neovim import PLUGIN


def test_redraws_keep_text_folds_and_cursor_right(nvim, tmp_path):
    command = [nvim, "--clean", "--cmd", f"set rtp^={PLUGIN}", "-l", Path(__file__).with_suffix(".lua")]
    ran = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True, check=False)
    assert ran.stdout == "checked in mode n\nchecked in mode i\n", ran.stderr
