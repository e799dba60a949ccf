"""What the agents from npm have in common."""

import json
import os
import shutil
from pathlib import Path

from tests.conformance.driver import Driver


class NpmDriver(Driver):
    def set_up(self, **variables):
        environment = self.project.environment
        environment["PATH"] += f"{os.pathsep}{Path(shutil.which('node')).parent}"
        # Whatever one would install for itself is asked of the scripted model, which has none.
        environment |= {"npm_config_registry": self.project.model.url, **variables}

    def keep(self, name, settings):
        """Write one of the person's own files, under their home."""
        path = self.project.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
