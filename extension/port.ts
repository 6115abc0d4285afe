import { HOST_NAME, joinPieces, piecesOf } from '../src/contract/extension-protocol.ts';
import { log } from './log.ts';

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 3000;

export interface Call {
  id: number;
  method: string;
  params?: Record<string, unknown>;
  sessionId?: string;
}

/** The connection to the engine, through a native host that the browser starts. It also keeps this worker alive. */
export class EnginePort {
  /** Whether the engine has sent anything on this port. The host is silent until the engine runs. */
  isConnected = false;
  /** Why the host could not be kept running, in the browser's words. */
  trouble: string | undefined;
  private port: chrome.runtime.Port | undefined;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    private readonly answer: (call: Call, reply: (message: object) => void) => void,
    private readonly onLost: () => void,
  ) {}

  open(): void {
    if (this.port) return;
    const port = (this.port = chrome.runtime.connectNative(HOST_NAME));
    const settled = setTimeout(() => (this.trouble = undefined), LAST_RETRY_MS);
    // A reply must not reach a later connection, where its id means another call.
    const reply = (message: object): void => {
      if (this.port === port) this.send(message);
    };
    port.onMessage.addListener(
      joinPieces((call: Call) => {
        if (!this.isConnected) log('info', 'Connected to the engine.');
        [this.isConnected, this.trouble, this.retryMs] = [true, undefined, FIRST_RETRY_MS];
        this.answer(call, reply);
      }),
    );
    port.onDisconnect.addListener(() => {
      clearTimeout(settled);
      this.lose(chrome.runtime.lastError?.message ?? 'The host has gone.');
    });
  }

  send(message: object): void {
    if (this.isConnected) for (const piece of piecesOf(message)) this.port?.postMessage(piece);
  }

  private lose(why: string): void {
    const wasConnected = this.isConnected;
    [this.port, this.isConnected, this.trouble] = [undefined, false, wasConnected ? undefined : why];
    log('error', wasConnected ? 'Lost the engine.' : why);
    if (wasConnected) this.onLost();
    setTimeout(() => this.open(), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
  }
}
