// Keeps one folder connected to its host, through the host's restarts.

import { ShowMessageNotification } from "vscode-languageclient/node";
import { log, logError, warn } from "../messages";
import type { Notifications, Requests } from "../protocol.generated";
import { messageOf } from "../shared/wording";
import { type ClientOwner, WeftClient } from "./client";

const RETRY_PAUSES_MS = [200, 500, 1000, 3000, 8000];
// A host that dies sooner than this after every start is failing, not restarting.
const STABLE_MS = 10_000;

export interface ConnectionOwner extends ClientOwner {
  notifications: { [M in keyof Notifications]?: (params: Notifications[M]) => void };
  /** Reads what the connection needs before it counts as ready. */
  load(): Promise<void>;
  statusChanged(): void;
}

export class Connection {
  status: "connecting" | "ready" | "failed" = "connecting";
  /** Why the last attempt failed. */
  problem?: string;
  private client?: WeftClient;
  private failures = 0;
  private retry?: NodeJS.Timeout;

  constructor(private readonly owner: ConnectionOwner) {}

  open(server: string): void {
    void this.close();
    this.failures = 0;
    this.problem = undefined;
    void this.attempt(server);
  }

  async close(): Promise<void> {
    clearTimeout(this.retry);
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) await client.dispose().catch(logError);
  }

  /** The running client. Throws when there is none. */
  get running(): WeftClient {
    if (this.client?.isRunning()) return this.client;
    throw new Error(this.problem ?? "Weft is not connected to its host yet. Try again in a moment.");
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M]["params"],
  ): Promise<Requests[M]["result"]> {
    return this.running.sendRequest(method, params);
  }

  private async attempt(server: string): Promise<void> {
    let readyAt = Number.POSITIVE_INFINITY;
    const lost = () => {
      if (this.client !== client) return;
      void this.close();
      if (Date.now() - readyAt > STABLE_MS) this.failures = 0;
      const pause = RETRY_PAUSES_MS[this.failures++];
      if (pause === undefined) this.problem ??= "Weft's host keeps stopping. See `weft host logs`.";
      else this.retry = setTimeout(() => this.attempt(server), pause);
      this.setStatus(pause === undefined ? "failed" : "connecting");
    };
    const client = new WeftClient(server, this.owner, lost);
    this.client = client;
    this.setStatus("connecting");
    for (const [method, handler] of Object.entries(this.owner.notifications)) {
      client.onNotification(method, handler);
    }
    try {
      await client.start();
      if (this.client !== client) return await client.dispose();
      client.onNotification(ShowMessageNotification.type, ({ message }) => void warn(message));
      await this.owner.load();
    } catch (error) {
      log.error(`Cannot connect ${this.owner.folder.name}: ${messageOf(error)}`);
      this.problem = messageOf(error);
      return lost();
    }
    if (this.client !== client) return;
    readyAt = Date.now();
    this.problem = undefined;
    log.info(`Connected ${this.owner.folder.name}`);
    this.setStatus("ready");
  }

  private setStatus(status: Connection["status"]): void {
    this.status = status;
    this.owner.statusChanged();
  }
}
