"""Setting the demo's stage: a fresh project, with a host and a scripted model that `backstage` keeps."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Self

from weft_ls.protocol.errors import WeftError
from weft_ls.system.environment import for_host

KEEP = b"keep"
LIFETIME_MINUTES = 60


class Stage:
    """Leaving the `with` block removes every process and file, unless `keep` was called."""

    def __init__(self) -> None:
        self._kept = False
        self._backstage = subprocess.Popen(
            [sys.executable, "-P", "-m", "weft_ls.demo.backstage"],
            env=for_host(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._backstage.stdout
        said = b""
        for line in self._backstage.stdout:
            if line.startswith(b"{"):
                ready = json.loads(line)
                self.folder = Path(ready["folder"])
                self.environment: dict[str, str] = ready["environment"]
                return
            said += line
        self._backstage.communicate()
        raise WeftError(f"The demo could not be set up. {said.decode(errors='replace').strip()}")

    def keep(self) -> int:
        """Leave it standing until its host stops or its lifetime is over. Returns the keeper's pid."""
        assert self._backstage.stdin
        self._backstage.stdin.write(KEEP)
        self._backstage.stdin.close()
        self._kept = True
        return self._backstage.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._kept:
            return
        said, _nothing = self._backstage.communicate()
        if self._backstage.returncode and failure is None:
            cause = said.decode(errors="replace").strip()
            raise WeftError(f"The demo could not clear up. Remove {self.folder.parent} by hand. {cause}")
