"""Commits exactly some cards' lines, leaving the rest of the work tree and the index as they are."""

import asyncio
import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.authorship import Version, contains_change, diff_lines, split_lines, with_endings_of
from weft_ls.board.changelog import CHANGELOG, with_entries
from weft_ls.claims import File
from weft_ls.protocol.cards import Trouble
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.review import ChangelogEntry, Commit, Committed
from weft_ls.review.branch import Branch, Restaged
from weft_ls.review.cut_commits import CommitUnderWay, plan_again
from weft_ls.review.files import changed_files, read_changed
from weft_ls.review.git_writing import Git
from weft_ls.review.hooks import Hooks, Troubled
from weft_ls.review.index import Restaging
from weft_ls.review.planning import Plan, Planned, draft_message, plan_commit
from weft_ls.review.retelling import keep_credits
from weft_ls.review.separating import merge
from weft_ls.review.storing import stored
from weft_ls.symbols import decode
from weft_ls.system.git import GitError, WorkTree
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of, holder_key
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace

_ATTEMPTS = 4


@dataclass(frozen=True)
class Order:
    cards: list[int]
    environment: Mapping[str, str]
    message: str | None = None
    with_tangled: bool = False
    without_inferred: bool = False
    check: str | None = None
    progress: Callable[[str], None] = field(default=lambda step: None)
    outsider: str | None = None
    """The key of an agent outside Weft, in place of cards."""
    by_agent: bool = False

    @property
    def authors(self) -> list[str]:
        return [self.outsider] if self.outsider else list(map(holder_key, self.cards))


class Committer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.one_at_a_time = asyncio.Lock()

    async def commit(self, order: Order) -> Committed:
        """No commits, where there is nothing to commit. A `Troubled` is also put on the cards."""
        if order.message is not None and (not order.message.strip() or "\0" in order.message):
            raise Misuse("The commit message is empty, or is not text. Say what the commit does.")
        async with self.one_at_a_time:
            with (
                self.committing(order, "Git could not make the commit."),
                CommitUnderWay.dropped_after(self._workspace.store),
            ):
                return await self._commit(order)

    async def recover(self) -> None:
        """Finish a commit that a dead host had put on its branch, or else take it back out of the index."""
        workspace = self._workspace
        with CommitUnderWay.dropped_after(workspace.store):
            if (cut_off := CommitUnderWay.find(workspace.store)) is None:
                return
            git = Git(Path(cut_off.folder), os.environ)
            if not await git.is_ancestor(cut_off.commit, cut_off.ref):
                await Branch(git, cut_off.ref, cut_off.parent).unstage(cut_off.staged)
                notes = ["Weft was cut off before it had made the commit. Commit again."]
            else:
                cut_off.is_resumed = True
                notes = await self._follow_up(git, cut_off, await plan_again(workspace, git, cut_off))
            for card in filter(workspace.cards.find, cut_off.cards):
                for note in notes:
                    workspace.transcript.add(card, "note", note)

    @contextlib.contextmanager
    def committing(self, order: Order, failure: str) -> Iterator[None]:
        """Keeps undos off the work meanwhile, and shows on its cards how it ended."""
        reviews = self._workspace.reviews
        reviews.committing = reviews.committing.union(order.authors)
        try:
            yield
        except (GitError, OSError) as error:
            trouble = Trouble(kind="git", text=failure, output=str(error))
            self._refused(order, trouble)
            raise Troubled(trouble) from error
        except Troubled as error:
            self._refused(order, error.trouble)
            raise
        finally:
            reviews.committing = reviews.committing.difference(order.authors)
        self.show(order.cards, None)

    def show(self, cards: list[int], trouble: Trouble | None) -> None:
        for card in filter(self._workspace.cards.find, cards):
            with self._workspace.cards.changing(card) as record:
                record.trouble = trouble
                if trouble:
                    self._workspace.transcript.add(card, "problem", str(Troubled(trouble)))

    def _refused(self, order: Order, trouble: Trouble) -> None:
        self.show(order.cards, trouble)
        if order.message and len(order.cards) == 1 and self._workspace.cards.find(order.cards[0]):
            with self._workspace.reviews.changing(order.cards[0]) as review:
                review.message = order.message

    async def _commit(self, order: Order) -> Committed:
        commits: dict[WorkTree, Commit] = {}
        notes: list[str] = []
        attempts_left = _ATTEMPTS
        branches: dict[WorkTree, Branch] = {}
        while attempts_left:
            earlier, branches = branches, await self._branches(order)
            for tree in earlier.keys() & branches.keys():
                if earlier[tree].name != branches[tree].name:
                    move = f"from {earlier[tree].label} to {branches[tree].label}"
                    raise Refused(
                        f"{tree.folder} went {move} meanwhile, so nothing was committed. Try again."
                    )
            plan = await self._plan(order)
            notes = [*notes, *plan.notes] if commits else plan.notes
            by_checkout: dict[WorkTree, dict[str, Planned]] = defaultdict(dict)
            for planned in plan.files:
                if (checkout := planned.changed.checkout) and checkout[0] not in commits:
                    by_checkout[checkout[0]][checkout[1]] = planned
            # The outermost first, so that its check refuses before a submodule has a commit.
            for tree, files in sorted(by_checkout.items(), key=lambda pair: pair[0].folder):
                commit = (
                    await self._commit_on(branches[tree], files, order, notes) if tree in branches else None
                )
                if commit is None:
                    break
                commits[tree] = commit
            else:
                made = [commit for commit in commits.values() if commit.paths]
                return Committed(commits=made, notes=list(dict.fromkeys(notes)))
            attempts_left -= 1
        raise Refused("Other commits kept arriving, so this one was not made. Try again.")

    async def _branches(self, order: Order) -> dict[WorkTree, Branch]:
        """Read before the plan, so that a commit which arrives while it is made is noticed."""
        files = self._workspace.ledger.journal.files_by(order.authors)
        trees = {checkout[0] for checkout in map(self._workspace.trees.checkout, files) if checkout}
        return {tree: await Branch.read(Git(tree.folder, order.environment)) for tree in trees}

    async def _plan(self, order: Order) -> Plan:
        plan = await plan_commit(
            self._workspace,
            await changed_files(self._workspace, order.authors),
            order.authors,
            with_tangled=order.with_tangled,
            without_inferred=order.without_inferred,
        )
        if plan.tangles:
            cards = sorted({card for each in plan.tangles for card in map(card_of, each.authors) if card})
            ids = " ".join(map(str, sorted(order.cards + cards)))
            together = f"`weft commit {ids}` commits the cards together; "
            advice = f"{together if cards else ''}`--with-tangled` takes just those lines along."
            advice = "Leave it uncommitted, and tell the person." if order.by_agent else advice
            reasons = " ".join(tangle.text for tangle in plan.tangles)
            raise Troubled(
                Trouble(kind="tangled", text=f"This work cannot be committed alone. {reasons} {advice}")
            )
        return plan

    async def _commit_on(
        self, branch: Branch, files: dict[str, Planned], order: Order, notes: list[str]
    ) -> Commit | None:
        """None where HEAD moved meanwhile. It has no paths where git's filters leave no change."""
        workspace, git = self._workspace, branch.git
        at_head = await git.blobs_in(branch.head, files)
        blobs = {
            path: await stored(git, each.changed, each.content, each.layers, at_head[path])
            for path, each in files.items()
        }
        if all(blob == at_head[path] for path, blob in blobs.items()):
            return Commit(id=branch.head or "", folder=str(git.folder), paths=[])
        planned_tree = tree = await git.tree_with(branch.head, blobs)
        is_submodule = workspace.trees.tree_of(git.folder) not in (git.folder, None)
        entries = self.entries(order)
        if entries and workspace.trees.tree_of(git.folder) == git.folder:
            tree = await with_changelog(git, tree, entries)
        card = workspace.sandboxes.strictest(order.cards) or next(
            filter(workspace.cards.find, order.cards), None
        )
        hooks = Hooks(workspace, git, branch.head, branch.name, card)
        if order.check and is_submodule:
            notes.append(f"The project's check does not cover the submodule {git.folder.name}.")
        elif order.check:
            order.progress("Running the check")
            await hooks.check(order.check, tree)
        order.progress("Committing")
        draft = order.message or draft_message(workspace, list(map(workspace.cards.get, order.cards)))
        tree, message = await hooks.before_commit(tree, await git.run("stripspace", text=draft.encode()))
        paths = await git.differing(branch.head or await git.tree_with(None, {}), tree)
        if not paths or not message:
            left = "no message" if paths else "nothing to commit"
            raise Troubled(Trouble(kind="hook", text=f"The repository's hooks left {left}."))
        restaging = Restaging(workspace, git, files)
        under_way = CommitUnderWay(
            folder=str(git.folder),
            ref=branch.name or "HEAD",
            parent=branch.head,
            subject=message.partition(b"\n")[0].decode(errors="replace"),
            cards=order.cards,
            authors=order.authors,
            with_tangled=order.with_tangled,
            without_inferred=order.without_inferred,
            versions={path: each.changed.latest.version for path, each in files.items()},
            planned_tree=planned_tree,
            entries=entries,
        )

        def beginning(commit: str, staged: Restaged) -> None:
            under_way.commit, under_way.staged = commit, dict(staged)
            under_way.keep(workspace.store)

        commit = await branch.advance(tree, message, paths, restaging.over, beginning)
        if commit is None:
            return None
        if restaging.overlapping:
            notes.append(
                f"What you had staged in {phrases.listed(sorted(restaging.overlapping))} overlaps this "
                "commit and stays staged in its place. See `git diff --cached` before your next commit."
            )

        notes += await self._follow_up(git, under_way, files)
        await hooks.after_commit()
        return Commit(id=commit, folder=str(git.folder), paths=paths)

    async def _follow_up(self, git: Git, made: CommitUnderWay, files: dict[str, Planned]) -> list[str]:
        """All that comes after the branch has moved. It bears repeating, and returns notes."""
        workspace, notes = self._workspace, []
        if not made.is_announced:
            with workspace.store.transaction():
                self.announce(made.cards, made.commit, f"Committed as {made.commit[:8]}: {made.subject}")
                made.is_announced = True
                made.keep(workspace.store)
        amended = await git.differing(made.planned_tree, made.commit)
        before, after = [await git.blobs_in(tree, amended) for tree in (made.planned_tree, made.commit)]
        for path in sorted({*files, *amended}):
            if file := (
                files[path].changed.file if path in files else _unfollowed(workspace, git.folder / path)
            ):
                texts = [
                    blob and await git.read(blob, as_path=path)
                    for blob in (before.get(path), after.get(path))
                ]
                with contextlib.suppress(GitError, OSError):
                    notes += await self._settle(file, files.get(path), made, texts)
        return notes

    async def _settle(
        self, file: File, planned: Planned | None, made: CommitUnderWay, amendment: list[bytes | None]
    ) -> list[str]:
        """Bring what a hook or the changelog added into the work tree, and the ledger up to the commit."""
        workspace, notes = self._workspace, []
        async with workspace.locks.of(file.location):
            current = await workspace.ledger.reconcile(file)
            unchanged = planned is not None and current == planned.changed.on_disk
            base, theirs = (with_endings_of(current, text) for text in amendment)
            is_in_already = made.is_resumed and contains_change(base, theirs, current)
            if amendment[0] != amendment[1] and not is_in_already:
                merged = await merge(workspace, file.path, base, current, theirs)
                content = merged.content if merged else None
                if merged is None and file.path == CHANGELOG and made.entries:
                    content = _with_entries(current, made.entries)
                if (merged or content) and not workspace.buffers.unsaved(file):
                    await workspace.ledger.write(file, Version(content, made.authors[0]))
                else:
                    notes.append(
                        f"The commit's own changes to {file.path} could not be put in the work tree."
                    )
            now = await read_changed(workspace, file)
            if planned:
                workspace.landed.record(
                    file, made.commit, _lines_by_author(planned, now.head, made.authors[0])
                )
                if unchanged and now.current != now.head and not is_secret(file.path):
                    await keep_credits(workspace, planned.changed, now, committed=planned.layers)
        workspace.follower.follow(file)
        return notes

    def entries(self, order: Order) -> list[ChangelogEntry]:
        """Those that are to go into the changelog."""
        cards = order.cards if self._workspace.settings.current.changelog else []
        recorded = (entry for card in cards for entry in self._workspace.reviews.of(card).changelog)
        return [entry for entry in recorded if entry.commit is None]

    def announce(self, cards: list[int], commit: str, note: str) -> None:
        for card in filter(self._workspace.cards.find, cards):
            with self._workspace.reviews.changing(card) as review:
                review.kept, review.message = [], None
                review.changelog = [
                    entry.model_copy(update={"commit": entry.commit or commit}) for entry in review.changelog
                ]
                self._workspace.transcript.add(card, "note", note)


async def with_changelog(git: Git, tree: str, entries: list[ChangelogEntry]) -> str:
    old = (await git.blobs_in(tree, [CHANGELOG]))[CHANGELOG]
    text = _with_entries(await git.read(old, as_path=CHANGELOG), entries)
    return await git.tree_with(tree, {CHANGELOG: await git.store(CHANGELOG, text, old, None)})


def _unfollowed(workspace: Workspace, path: Path) -> File | None:
    """A link stands for itself here."""
    tree = workspace.trees.tree_of(path.parent)
    return File(str(tree), path.relative_to(tree).as_posix()) if tree else None


def _lines_by_author(planned: Planned, committed: bytes | None, default: str) -> dict[str, list[bytes]]:
    """Lines that a merge or a hook made go to the first card."""
    writers = {
        row.text: row.born.author
        for row in planned.changed.net.rows
        if row.born and row.born in planned.layers
    }
    old, new = split_lines(planned.changed.head), split_lines(committed)
    lines = defaultdict(list)
    for change in diff_lines(old, new):
        for line in new[change.new_start : change.new_end]:
            lines[writers.get(line, default)].append(line)
    return lines


def _with_entries(content: bytes | None, entries: list[ChangelogEntry]) -> bytes:
    return with_entries(decode(content), entries).encode(errors="surrogateescape")
