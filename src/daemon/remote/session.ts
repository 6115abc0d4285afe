import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { isFarBehind, writeLine } from '../../base/json-lines.ts';
import type { Reply } from '../../contract/protocol.ts';
import type { CallFrame, HostFrame, Outcome } from '../../contract/remote-protocol.ts';

/** How long a session, and its call, wait for their client to come back. */
const RESUME_MS = 60_000;
const MAX_WAITING_PER_CLIENT = 256;
/** How much of a call's latest notices is kept, for a client that has missed them. */
const MAX_KEPT_CHARS = 1024 * 1024;

export type StartCall = (signal: AbortSignal, notify: (notice: Reply) => void) => Promise<Outcome>;

interface Call {
  stop: AbortController;
  notices: { frame: { notice: Reply; index: number }; chars: number }[];
  outcome?: Outcome;
}

const sessions = new Map<string, Session>();

/** A remote client's calls, one at a time. It outlives its connection, so a call that comes again is not run again. */
export class Session {
  readonly id = randomUUID();
  private socket: Socket | undefined;
  private expiry: NodeJS.Timeout | undefined;
  /** The number of the latest call. */
  private number = 0;
  private call: Call | undefined;

  constructor(
    private readonly clientId: string,
    socket: Socket,
  ) {
    this.socket = socket;
    sessions.set(this.id, this);
  }

  static find(id: string, clientId: string): Session | undefined {
    const session = sessions.get(id);
    return session?.clientId === clientId ? session : undefined;
  }

  private static allOf(clientId: string): Session[] {
    return [...sessions.values()].filter((session) => session.clientId === clientId);
  }

  static endAllOf(clientId: string): void {
    for (const session of Session.allOf(clientId)) session.end();
  }

  /** Moves the session to a new connection. The old one may look alive from here, and is closed. */
  attach(socket: Socket): void {
    clearTimeout(this.expiry);
    this.socket?.destroy();
    this.socket = socket;
  }

  detach(socket: Socket): void {
    if (this.socket !== socket) return;
    this.socket = undefined;
    this.expiry = setTimeout(() => this.end(), RESUME_MS);
    const waiting = Session.allOf(this.clientId).filter((session) => !session.socket);
    // Most are of commands that have ended, and have no call. The oldest of those goes first.
    if (waiting.length > MAX_WAITING_PER_CLIENT) (waiting.find(({ call }) => !call) ?? waiting[0]!).end();
  }

  /** Starts a new call, or sends what the client has missed of the current one. False for a call that has been ended. */
  take({ number, seen }: Pick<CallFrame, 'number' | 'seen'>, start: StartCall): boolean {
    if (number > this.number) this.start(number, start);
    else if (number === this.number && this.call) this.replay(this.call, seen);
    else return false;
    return true;
  }

  endCall(): void {
    if (!this.call?.outcome) this.call?.stop.abort();
    this.call = undefined;
  }

  end(): void {
    clearTimeout(this.expiry);
    this.endCall();
    this.socket = undefined;
    sessions.delete(this.id);
  }

  private start(number: number, start: StartCall): void {
    this.endCall();
    const call: Call = { stop: new AbortController(), notices: [] };
    [this.number, this.call] = [number, call];
    let [count, keptChars] = [0, 0];
    const notify = (notice: Reply): void => {
      if (this.call !== call || call.outcome) return;
      const kept = { frame: { notice, index: count++ }, chars: JSON.stringify(notice).length };
      call.notices.push(kept);
      for (keptChars += kept.chars; keptChars > MAX_KEPT_CHARS && call.notices.length > 1;)
        keptChars -= call.notices.shift()!.chars;
      this.send(kept.frame);
    };
    void start(call.stop.signal, notify).then((outcome) => {
      call.outcome = outcome;
      if (this.call === call) this.send(outcome);
    });
  }

  private replay({ notices, outcome }: Call, seen: number): void {
    for (const { frame } of notices) if (frame.index >= seen) this.send(frame);
    if (outcome) this.send(outcome);
  }

  private send(frame: HostFrame): void {
    if (!this.socket) return;
    if (isFarBehind(this.socket)) this.socket.destroy();
    else writeLine(this.socket, frame);
  }
}
