// Worktrees in words, for the board and the thread's page alike.

import type { Worktree } from "../protocol.generated";
import { dotted } from "./wording";

export interface Prospect {
  /** A word or three. */
  text: string;
  sentence: string;
  tone: "good" | "bad" | "quiet";
}

export const CHECKS = { due: "check due", passed: "check passes", failed: "check fails" };

/** What would come of landing it now. */
export function prospect({ state, notice, saved, convergence, unlanded, base }: Worktree): Prospect {
  if (notice) return { text: state === "ready" ? "needs a look" : state, sentence: notice, tone: "bad" };
  if (saved) return quiet("saved", `What had not landed is in \`${saved}\`.`);
  if (state === "planned") return quiet("planned", "Its worktree is made as it first runs.");
  if (!convergence) return quiet("no trial yet", "It has not been merged on trial yet.");
  if (convergence.state === "clean" && !unlanded)
    return quiet("nothing to land", `It has nothing that ${base} lacks.`);
  const { text: sentence, conflicts, check } = convergence;
  if (convergence.state !== "conflicts") {
    const tone = convergence.state === "clean" ? "good" : "bad";
    return { text: dotted(tone === "good" && "clean", check && CHECKS[check]), sentence, tone };
  }
  const rivals = [...new Set(conflicts.map(({ card }) => (card ? `#${card}` : base)))].join(", ");
  return { text: `conflicts with ${rivals || base}`, sentence, tone: "bad" };
}

export function branchLine({ branch, base, port }: Worktree): string {
  return dotted(`${branch} → ${base}`, port ? `port ${port}` : "");
}

/** The models of attempts, as they are typed. */
export function modelsIn(typed: string): string[] {
  return typed.split(/[\s,]+/).filter(Boolean);
}

function quiet(text: string, sentence: string): Prospect {
  return { text, sentence, tone: "quiet" };
}
