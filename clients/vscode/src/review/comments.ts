// Line comments in a card's diff. The host keeps them until they are sent, and these threads only draw them.

import * as vscode from "vscode";
import { coalesced } from "../coalesce";
import { command } from "../messages";
import type { Comment } from "../protocol.generated";
import type { ReviewDocuments, Reviewed } from "./documents";
import { findQuote, workTreeLine } from "./lines";
import { REVIEW_SCHEME, type ReviewAddress } from "./subject";

export function drawComments(documents: ReviewDocuments): vscode.Disposable {
  const controller = vscode.comments.createCommentController("weft", "Weft");
  const drawn = new Map<string, { thread: vscode.CommentThread; id: number }>();
  controller.options = { prompt: "Comment", placeHolder: "What should the agent change here?" };
  controller.commentingRangeProvider = {
    provideCommentingRanges: ({ uri, lineCount }) =>
      uri.scheme === REVIEW_SCHEME && (JSON.parse(uri.query) as ReviewAddress).whose.card
        ? [new vscode.Range(0, 0, lineCount - 1, 0)]
        : [],
  };

  const draw = coalesced(() => {
    const stale = new Set(drawn.keys());
    for (const { uri } of vscode.workspace.textDocuments) {
      const state = documents.stateOf(uri);
      for (const comment of state?.comments ?? []) {
        const line = state && lineOf(state, comment);
        if (line === undefined) continue;
        const key = `${uri} ${comment.id} ${line}`;
        if (stale.delete(key)) continue;
        const last = line + comment.quote.replace(/\n$/, "").split("\n").length - 1;
        const shown = {
          body: comment.text,
          author: { name: "You" },
          label: "not sent yet",
          mode: vscode.CommentMode.Preview,
        };
        const thread = controller.createCommentThread(uri, new vscode.Range(line, 0, last, 0), [shown]);
        thread.label = `For #${state?.subject.whose.card}`;
        thread.canReply = false;
        thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
        drawn.set(key, { thread, id: comment.id });
      }
    }
    for (const key of stale) {
      drawn.get(key)?.thread.dispose();
      drawn.delete(key);
    }
  });

  const reviewOf = (thread: vscode.CommentThread) => {
    const state = documents.stateOf(thread.uri);
    const card = state?.subject.whose.card;
    if (!state?.file || !card) throw new Error("These changes are no longer under review.");
    return { ...state, file: state.file, board: state.subject.board, card };
  };

  return vscode.Disposable.from(
    controller,
    documents.loaded.event(draw),
    // Not through `command`: VS Code empties the box unless the command fails, and a refusal must keep the text.
    vscode.commands.registerCommand("weft.review.comment", async ({ thread, text }: vscode.CommentReply) => {
      const { board, card, file, location, side } = reviewOf(thread);
      const { start, end } = thread.range;
      const lines = (file[side] ?? "").split(/\r?\n/).slice(start.line, end.line + 1);
      await board.request("weft/comment", {
        card,
        path: location,
        line: workTreeLine(file.hunks, side, start.line),
        endLine: workTreeLine(file.hunks, side, end.line),
        quote: `${lines.join("\n")}\n`,
        text,
      });
      thread.dispose();
      documents.refresh();
    }),
    command("weft.review.dropComment", async (thread: vscode.CommentThread) => {
      const comment = [...drawn.values()].find((each) => each.thread === thread)?.id;
      if (comment === undefined) return thread.dispose();
      const { board, card } = reviewOf(thread);
      await board.request("weft/dropComment", { card, comment });
      documents.refresh();
    }),
  );
}

/** On the new side, unless only the old one has its lines. One whose lines are gone stays in sight at the top. */
function lineOf({ file, side }: Reviewed, comment: Comment): number | undefined {
  if (!file) return undefined;
  const after = findQuote(file.after ?? "", file.hunks, "after", comment);
  const before =
    after === undefined ? findQuote(file.before ?? "", file.hunks, "before", comment) : undefined;
  if (side === "before") return before;
  return before === undefined ? (after ?? 0) : undefined;
}
