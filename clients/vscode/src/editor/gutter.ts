// A bar beside claimed lines in the holder's colour: solid while it works there, dotted while the change rests.

import * as vscode from "vscode";
import type { Boards } from "../board/boards";
import type { MarkData } from "../protocol.generated";
import { holderColour } from "../shared/wording";

interface ContributedColour {
  id: string;
  defaults: { dark: string; light: string };
}

const CLASH = { dark: "#e2b93d", light: "#bf8803" };
const PRECEDENCE = ["resting", "live", "warning", "clash"];

export function drawGutter(boards: Boards, extension: vscode.Extension<unknown>): vscode.Disposable {
  // A gutter icon is an image, which cannot name a theme's colour.
  const colours: ContributedColour[] = extension.packageJSON.contributes.colors;
  const styles = new Map<string, vscode.TextEditorDecorationType>();

  const styleOf = ({ holder, level }: MarkData) => {
    const colour = `weft.holder${holderColour(holder)}`;
    const key = `${colour} ${level}`;
    const shades = colours.find(({ id }) => id === colour)?.defaults ?? CLASH;
    const style =
      styles.get(key) ??
      vscode.window.createTextEditorDecorationType({
        light: { gutterIconPath: bar(level, shades.light, CLASH.light) },
        dark: { gutterIconPath: bar(level, shades.dark, CLASH.dark) },
        gutterIconSize: "100% 100%",
        overviewRulerColor: level === "resting" ? undefined : new vscode.ThemeColor(colour),
        overviewRulerLane: vscode.OverviewRulerLane.Left,
      });
    styles.set(key, style);
    return style;
  };

  const draw = (editor: vscode.TextEditor) => {
    const wanted = vscode.workspace.getConfiguration("weft").get("gutterMarks");
    const marks = (wanted ? boards.marksIn(editor.document.uri) : []).toSorted(
      (one, other) => PRECEDENCE.indexOf(one.level) - PRECEDENCE.indexOf(other.level),
    );
    const byLine = new Map<number, vscode.TextEditorDecorationType>();
    for (const mark of marks) {
      const style = styleOf(mark);
      for (const { start, end } of mark.lines)
        for (let line = start; line < end; line++) byLine.set(line, style);
    }
    for (const style of styles.values()) {
      const lines = [...byLine.keys()].filter((line) => byLine.get(line) === style);
      editor.setDecorations(
        style,
        lines.map((line) => new vscode.Range(line, 0, line, 0)),
      );
    }
  };

  const drawAll = (uri?: vscode.Uri) => {
    for (const editor of vscode.window.visibleTextEditors) {
      if (!uri || editor.document.uri.toString() === uri.toString()) draw(editor);
    }
  };

  return vscode.Disposable.from(
    boards.events.marksChanged.event(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(() => drawAll()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("weft.gutterMarks") && drawAll(),
    ),
    new vscode.Disposable(() => vscode.Disposable.from(...styles.values()).dispose()),
  );
}

function bar(level: string, colour: string, clash: string): vscode.Uri {
  const dashes = level === "resting" ? ' stroke-dasharray="3 3"' : "";
  const beside = level === "clash" ? `<path d="M15 0v18" stroke="${clash}"/>` : "";
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 18 18" preserveAspectRatio="none" stroke-width="3">' +
    `<path d="M10 0v18" stroke="${colour}"${dashes}/>${beside}</svg>`;
  return vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`);
}
