"""The sample project, and the three jobs that cards are given in it."""

import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from weft_ls.protocol.errors import WeftError

CART = "shop/cart.py"


@dataclass(frozen=True)
class Job:
    title: str
    prompt: str
    symbol: str


DISCOUNT = Job(
    "Apply discount codes",
    f"In {CART}, make Cart.total take off the rate that DISCOUNTS gives for the cart's code.",
    "Cart.total",
)
QUANTITY = Job(
    "Reject bad quantities", f"In {CART}, make Cart.add raise ValueError for a quantity below 1.", "Cart.add"
)
TAX = Job("Add sales tax", f"In {CART}, make Cart.total add SALES_TAX before it rounds.", "Cart.total")


def create_project(folder: Path, environment: Mapping[str, str]) -> None:
    """A git repository with one commit."""
    shutil.copytree(
        Path(__file__).with_name("sample"),
        folder,
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copyfile,
    )
    author = ["-c", "user.name=Weft Demo", "-c", "user.email=demo@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Add the cart"]):
        try:
            subprocess.run(["git", *command], cwd=folder, env=environment, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise WeftError(f"Cannot make the sample repository: {error}. Is git installed?") from error
