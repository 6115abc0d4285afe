/** The fields of a CDP message that the relay reads. */
export interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: object;
  result?: { sessionId?: string };
}

interface Client {
  write: (message: Message) => void;
  /** The id of our call for its session. Its own ids are added to this, so that they differ from all earlier ones. */
  baseId: number;
  /** Its session on the browser, once there is one. */
  sessionId?: string;
  /** What it sent before then. */
  early: Message[];
}

/**
 * Makes the browser's one pipe look like a new connection to each client in turn. A client's calls go to a session on
 * the browser that is its own, and ending that session ends every session that the client opened through it.
 */
export class Relay {
  private client: Client | undefined;
  private lastId = 0;
  /** The ids of our unanswered calls for a session. */
  private readonly attaching = new Set<number>();

  constructor(private readonly toBrowser: (message: Message) => void) {}

  /** Takes a new client in place of the last. */
  connect(write: Client['write']): { send: (message: Message) => void; leave: () => void } {
    this.dropClient();
    const client: Client = (this.client = { write, baseId: ++this.lastId, early: [] });
    this.attaching.add(client.baseId);
    this.toBrowser({ id: client.baseId, method: 'Target.attachToBrowserTarget' });
    return {
      send: (message) => {
        if (this.client === client) this.forward(client, message);
      },
      leave: () => {
        if (this.client === client) this.dropClient();
      },
    };
  }

  fromBrowser(message: Message): void {
    const { client } = this;
    const { id, sessionId } = message;
    if (id !== undefined && this.attaching.delete(id)) return this.attached(id, message.result?.sessionId);
    // The browser works in order, so an earlier client's sessions have ended before this one's begins.
    if (!client?.sessionId || (id === undefined ? sessionId === undefined : id <= client.baseId)) return;
    client.write({
      ...message,
      id: id === undefined ? undefined : id - client.baseId,
      sessionId: sessionId === client.sessionId ? undefined : sessionId,
    });
  }

  private attached(id: number, sessionId: string | undefined): void {
    const { client } = this;
    if (client?.baseId !== id) return this.detach(sessionId, id);
    client.sessionId = sessionId;
    for (const message of client.early.splice(0)) this.forward(client, message);
  }

  private forward(client: Client, message: Message): void {
    if (!client.sessionId) return void client.early.push(message);
    const id = client.baseId + (message.id ?? 0);
    this.lastId = Math.max(this.lastId, id);
    this.toBrowser({ ...message, id, sessionId: message.sessionId ?? client.sessionId });
  }

  private dropClient(): void {
    if (this.client) this.detach(this.client.sessionId, this.client.baseId);
    this.client = undefined;
  }

  /** Ends a client's session. The call reuses the id that opened it, so its reply reaches no later client. */
  private detach(sessionId: string | undefined, id: number): void {
    if (sessionId) this.toBrowser({ id, method: 'Target.detachFromTarget', params: { sessionId } });
  }
}
