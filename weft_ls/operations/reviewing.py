"""Operations for reading a card's work and commenting on it."""

import time

from weft_ls.authorship import PERSON, UNKNOWN, split_lines
from weft_ls.board import wording
from weft_ls.landing.unlanded import unlanded_diff
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import is_person, require_person
from weft_ls.protocol import review as r
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.review import diffs, pile
from weft_ls.review.files import changed_files, locked_files
from weft_ls.review.hunks import Scope, show
from weft_ls.review.planning import draft_message, plan_commit
from weft_ls.review.retelling import retell
from weft_ls.workspace.cards import card_of, holder_key
from weft_ls.workspace.disk import is_secret, read_disk
from weft_ls.workspace.mail import Letter

_QUOTED_LINES = 40


@handles(r.DIFF)
async def diff(call: Call, params: r.DiffParams) -> r.Diff:
    workspace, author, began = call.workspace, _author(call, params), time.time()
    card = card_of(author)
    if params.unlanded:
        return await _unlanded(call, card, params)
    review = workspace.reviews.of(card or 0)
    if card and (params.turn or 0) > (last := workspace.cards.get(card).turn):
        raise Misuse(f"Card {card} has no turn {params.turn}; it has had {last}.")
    files = await changed_files(workspace, [author])
    if params.path is not None:
        folder = workspace.cards.get(card).folder if card else None
        # A link is asked for by its own name, which would otherwise lead to another file.
        links = [
            changed
            for changed in files
            if changed.file.location.is_symlink()
            and params.path in (changed.file.path, str(changed.file.location))
        ]
        files = links or [changed for changed in files if changed.file == call.file(params.path, folder)]
    since = next(iter(review.looks), 0.0) if params.unseen else params.since
    scope = Scope(author, params.turn, since or 0.0)
    shown = [found for changed in files if (found := show(changed, scope))]
    layers = [layer for changed in files for layer in changed.effective(changed.by([author]))]
    result = r.Diff(
        files=[
            await diffs.file_diff(workspace, each, author, with_texts=params.path is not None)
            for each in shown
        ],
        turns=sorted({layer.turn for layer in layers if layer.turn}),
        since=since,
        tangles=(await plan_commit(workspace, files, [author])).tangles,
        comments=review.comments,
        message=draft_message(workspace, [workspace.cards.get(card)]) if card else None,
        patch=await diffs.patch(workspace, shown, call.caller.environment) if params.patch else None,
    )
    if card and params.look and is_person(call):
        with workspace.reviews.changing(card) as review:
            review.looks = [began, *review.looks[:1]]
    return result


@handles(r.KEEP)
async def keep(call: Call, params: r.KeepParams) -> Empty:
    require_person(call, "keep a hunk")
    workspace, author = call.workspace, holder_key(call.card(params.card).id)
    diffs.find_hunk(workspace, await changed_files(workspace, [author]), author, params.hunk)
    with workspace.reviews.changing(params.card) as review:
        review.kept = [hunk for hunk in review.kept if hunk != params.hunk] + [params.hunk] * params.kept
    return Empty()


@handles(r.ASSIGN)
async def assign(call: Call, params: r.AssignParams) -> Empty:
    require_person(call, "give a hunk to another author")
    workspace, author = call.workspace, _author(call, params)
    number = params.to.removeprefix("#").removeprefix("card:")
    if params.to != PERSON and not (number.isdecimal() and len(number) < 16):
        raise Misuse("A hunk can be given to a card, by its id, or to `person`.")
    record = None if params.to == PERSON else workspace.cards.get(int(number))
    async with locked_files(workspace, [author]) as files:
        changed, hunk = diffs.find_hunk(workspace, files, author, params.hunk)
        for layer in hunk.layers:
            layer.author, layer.turn = (holder_key(record.id), record.turn) if record else (PERSON, None)
            layer.inferred = False
        await retell(workspace, changed, changed)
    return Empty()


@handles(r.COMMENT)
async def comment(call: Call, params: r.CommentParams) -> r.Comment:
    file = call.file(params.path, call.card(params.card).folder)
    end_line, quote = max(params.line, params.end_line or 0), params.quote
    if not params.text.strip():
        raise Misuse("The comment is empty. Say what should change there.")
    if params.end_line is not None and params.end_line < params.line:
        raise Misuse(f"The lines {params.line}-{params.end_line} run backwards. Put the first line first.")
    if quote is None:
        lines = split_lines(read_disk(file.location))
        if params.line > len(lines):
            raise Misuse(f"{file.path} has no line {params.line}.")
        quote = b"".join(lines[params.line - 1 : end_line][:_QUOTED_LINES]).decode("utf-8-sig", "replace")
    with call.workspace.reviews.changing(params.card) as review:
        review.last_comment += 1
        quote = "" if is_secret(file.path) else quote.replace("\r\n", "\n")
        added = r.Comment(
            id=review.last_comment,
            path=file.path,
            line=params.line,
            end_line=end_line,
            quote=quote,
            text=params.text,
        )
        review.comments.append(added)
    return added


@handles(r.DROP_COMMENT)
async def drop_comment(call: Call, params: r.DropCommentParams) -> Empty:
    with call.workspace.reviews.changing(params.card) as review:
        if all(each.id != params.comment for each in review.comments):
            raise Misuse(f"Card {params.card} has no unsent comment {params.comment}.")
        review.comments = [each for each in review.comments if each.id != params.comment]
    return Empty()


@handles(r.SEND_REVIEW)
async def send_review(call: Call, params: r.SendReviewParams) -> Card:
    workspace, card = call.workspace, params.card
    await call.threads.stopped(card)
    await call.adopter.mirror.catch_up(card)
    with workspace.store.transaction():
        with workspace.reviews.changing(card) as review:
            comments, review.comments = review.comments, []
        if not comments and not params.text.strip():
            raise Refused(f"Card {card} has no comments to send. Add one with `weft comment`.")
        workspace.outbox.put(
            card, Letter(text=wording.as_review(params.text, comments), typed=params.text), later=True
        )
        call.threads.deliver(card, call.caller.environment)
    return call.card(card)


@handles(r.PILE)
async def count_pile(call: Call, _: Empty) -> r.Pile:
    return await pile.pile(call.workspace, call.tree)


@handles(r.BLAME)
async def blame(call: Call, params: r.BlameParams) -> r.Blame:
    file = call.file(params.path)
    found = await pile.blame(call.workspace, file, params.line - 1, params.text)
    if found is None and params.text is None:
        lack = f"has no line {params.line}" if file.location.is_file() else "is not a file"
        raise Misuse(f"{file.path} {lack}.")
    return found or r.Blame(text="This line is not saved yet.")


@handles(r.CHANGELOG)
async def changelog(call: Call, _: Empty) -> r.Changelog:
    return r.Changelog(
        entries=[entry for review in call.workspace.reviews.all() for entry in review.changelog]
    )


@handles(r.RECORD_CHANGE)
async def record_change(call: Call, params: r.ChangelogParams) -> Empty:
    entry = r.ChangelogEntry(card=call.caller.card or 0, kind=params.kind, text=" ".join(params.text.split()))
    with call.workspace.reviews.changing(entry.card) as review:
        review.changelog += [] if entry in review.changelog else [entry]
    return Empty()


async def _unlanded(call: Call, card: int | None, params: r.DiffParams) -> r.Diff:
    worktree = call.workspace.worktrees.of(card or 0)
    if worktree is None or params.turn is not None or params.unseen:
        raise Misuse(
            "`unlanded` is for a card that has a worktree, and goes with neither `turn` nor `unseen`."
        )
    if worktree.saved:
        raise Refused(
            f"The worktree of card {card} is gone. `git diff {worktree.base}...{worktree.saved}` shows its "
            "work."
        )
    if not worktree.exists:
        return r.Diff(files=[], turns=[], tangles=[], comments=[], patch="" if params.patch else None)
    path = params.path and call.file(params.path, worktree.folder).path
    found = await unlanded_diff(call.harbour.merger, worktree, path, patch=params.patch)
    return found.model_copy(update={"comments": call.workspace.reviews.of(card or 0).comments})


def _author(call: Call, params: r.AuthorParams) -> str:
    if (params.card is None) == (params.author is None):
        raise Misuse("Name either a `card` or an `author`.")
    if params.card is not None:
        return holder_key(call.card(params.card).id)
    author = params.author or ""
    if author != UNKNOWN and call.workspace.holders.get(author) is None:
        raise Misuse(f"There is no author {author[:80]!r}. `weft pile` lists the authors.")
    return author
