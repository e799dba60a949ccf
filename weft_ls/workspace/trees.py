"""Which of the repository's work trees a path is in, and which git checkout tracks it."""

import os
from pathlib import Path

from weft_ls.claims import File
from weft_ls.system.address import Repository, find_repository, work_tree
from weft_ls.system.git import WorkTree


class Trees:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._checkouts: dict[str, WorkTree] = {}

    def tree_of(self, path: Path) -> Path | None:
        """None outside the repository. A submodule is part of the tree around it."""
        root = self.repository.root
        if self.repository.common is None:
            return root if path.is_relative_to(root) else None
        tree = work_tree(path)
        while tree and tree != root and find_repository(tree).common != self.repository.common:
            tree = work_tree(tree.parent) if tree != tree.parent else None
        return tree

    def locate(self, path: str | Path) -> File | None:
        """By real path, so that two names for one file meet each other's claims."""
        real = Path(os.path.realpath(path))
        tree = self.tree_of(real.parent)
        return File(str(tree), real.relative_to(tree).as_posix()) if tree else None

    def checkout(self, file: File) -> tuple[WorkTree, str] | None:
        """The checkout whose HEAD the file is compared with, and its path there."""
        # On strings, since every edit asks several times and pathlib would cost more than the look itself.
        path = f"{file.tree.rstrip('/')}/{file.path}"
        folder = path.rpartition("/")[0]
        while not os.access(f"{folder}/.git", os.F_OK):
            if not folder:
                return None
            folder = folder.rpartition("/")[0]
        return self._checkout_at(folder or "/"), path[len(folder) + 1 :]

    def checkout_around(self, inside: Path) -> WorkTree | None:
        folder = work_tree(inside)
        return self._checkout_at(str(folder)) if folder else None

    def forget(self, tree: str) -> None:
        self._checkouts = {
            key: each for key, each in self._checkouts.items() if not each.folder.is_relative_to(tree)
        }

    def _checkout_at(self, folder: str) -> WorkTree:
        if folder not in self._checkouts:
            self._checkouts[folder] = WorkTree(Path(folder))
        return self._checkouts[folder]
