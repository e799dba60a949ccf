"""Rewrites constraints.txt from a clean resolve of pyproject.toml, which installs nothing."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_HEADER = "# The versions that Weft is tested with. `make constraints` rewrites this file."


def main() -> None:
    resolve = ["install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-", f"{ROOT}[dev]"]
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    report = json.loads(subprocess.run([*pip, *resolve], check=True, stdout=subprocess.PIPE).stdout)
    versions = {
        re.sub(r"[-_.]+", "-", package["metadata"]["name"]).lower(): package["metadata"]["version"]
        for package in report["install"]
        if not package["is_direct"]
    }
    pins = [f"{name}=={version}" for name, version in sorted(versions.items())]
    (ROOT / "constraints.txt").write_text("\n".join([_HEADER, *pins, ""]))
    print(f"Pinned {len(pins)} packages. Run `make lint test` before you commit them.")


if __name__ == "__main__":
    main()
