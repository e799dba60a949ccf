// Badges on claimed files in the Explorer and on tabs, and the dot on an unread card.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Boards } from "../board/boards";
import { CARD_SCHEME, UNREAD } from "../board/nodes";
import { coalesced } from "../coalesce";
import { workspaceSpelling } from "../paths";
import type { Claim } from "../protocol.generated";
import { holderColour, holderName } from "../shared/wording";

export function drawBadges(boards: Boards): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri | vscode.Uri[] | undefined>();
  let claimsByFile = new Map<string, Claim[]>();

  const refresh = coalesced(async () => {
    const ready = boards.distinct.filter((board) => board.isReady);
    const lists = await Promise.all(ready.map((board) => board.request("weft/claims", {})));
    const spell = await workspaceSpelling();
    const earlier = claimsByFile;
    claimsByFile = new Map();
    for (const claim of lists
      .flatMap(({ claims }) => claims)
      .filter(({ holder }) => holder.kind !== "person")) {
      // A claim on all of a folder badges the folder. Other globs match no row.
      const file = spell(path.join(claim.folder, claim.path.replace(/\/\*\*$/, ""))).toString();
      claimsByFile.set(file, [...(claimsByFile.get(file) ?? []), claim]);
    }
    const files = [...new Set([...earlier.keys(), ...claimsByFile.keys()])];
    const differs = (file: string) =>
      JSON.stringify(earlier.get(file)) !== JSON.stringify(claimsByFile.get(file));
    changed.fire(files.filter(differs).map((file) => vscode.Uri.parse(file)));
  }, 250);

  return vscode.Disposable.from(
    boards.events.claimsChanged.event(refresh),
    boards.events.marksChanged.event((uri) => changed.fire(uri)),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => {
        if (uri.scheme === CARD_SCHEME) {
          return uri.query === UNREAD ? new vscode.FileDecoration("●", "Unread") : undefined;
        }
        if (boards.marksIn(uri).some((mark) => mark.level === "clash")) {
          const colour = new vscode.ThemeColor("list.warningForeground");
          return { badge: "⇄", tooltip: "Clash: who goes first?", color: colour, propagate: true };
        }
        return claimBadge(claimsByFile.get(uri.toString()) ?? []);
      },
    }),
  );
}

function claimBadge(claims: Claim[]): vscode.FileDecoration | undefined {
  const live = claims.filter((claim) => claim.live);
  const names = (some: Claim[]) => [...new Set(some.map(({ holder }) => holderName(holder)))].join(", ");
  if (live[0]) {
    const color = new vscode.ThemeColor(`weft.holder${holderColour(live[0].holder)}`);
    return { badge: "◆", tooltip: `Working here: ${names(live)}`, color, propagate: true };
  }
  return claims.length ? { badge: "◇", tooltip: `Uncommitted changes by ${names(claims)}` } : undefined;
}
