// What has been spent, as a page with no script.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Board } from "../board/board";
import { statsBody } from "./stats-page";

const STYLE = `
body { max-width: 760px; margin: auto; padding: 8px 16px 24px; line-height: 1.6 }
h1 { font-weight: 400 }
h2 { margin: 20px 0 4px; font-size: 1.1em }
table { width: 100%; table-layout: fixed; border-spacing: 0; font-variant-numeric: tabular-nums }
th { width: 34%; overflow: hidden; font-weight: 400; text-align: left; text-overflow: ellipsis; white-space: nowrap }
td { text-align: right }
td:first-of-type { width: 28% }
progress { width: 100%; height: 10px; appearance: none }
progress::-webkit-progress-bar { background: none }
progress::-webkit-progress-value { border-radius: 2px; background: var(--vscode-charts-blue) }`;

export async function showStats(board: Board): Promise<void> {
  const [here, everywhere] = await Promise.all([
    board.request("weft/stats", {}),
    board.request("weft/stats", { everywhere: true }),
  ]);
  const nonce = randomUUID();
  const { webview } = vscode.window.createWebviewPanel("weft.stats", "Spend", vscode.ViewColumn.Active, {
    localResourceRoots: [],
  });
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
<style nonce="${nonce}">${STYLE}</style>
</head>
<body>${statsBody(here, everywhere)}</body>
</html>`;
}
