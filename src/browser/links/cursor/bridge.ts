import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { causeOf, messageOf, SurfError } from '../../../base/errors.ts';
import { requestJson } from '../../../base/json-request.ts';
import type { BridgeAddress, CursorTab } from '../../../contract/tabs/cursor.ts';
import { readOwnFile } from '../../../home/own-file.ts';

const TCP_LISTEN = '0A';
const HEALTH_TIMEOUT_MS = 5000;
/** A line of `browser_tabs`. A page chooses its title, so the address and the id are taken from the line's end. */
const TAB_LINE = /^\[\d+\] "(?<title>.*)" - (?<url>.*) \(viewId: (?<viewId>\S+)\)$/s;

const replySchema = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional(), viewId: z.string().optional() })),
});

export interface ToolReply {
  text: string;
  /** The view that the tool acted on. Given an id that it does not know, the bridge acts on the first visible one. */
  viewId: string | undefined;
}

const unreachable = (message: string): SurfError =>
  new SurfError('browser_unreachable', message, {
    hint: "Install cursor-browser-bridge and reload Cursor's window, or set CURSOR_BROWSER_BRIDGE_PORT to its port.",
  });

/** Whether another user listens on the port, as they may after Cursor has crashed and left its file. Only Linux says. */
function isAnothersPort(port: number): boolean {
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((table) => existsSync(table));
  const sockets = tables.flatMap((table) => readFileSync(table, 'utf8').split('\n'));
  return sockets.some((line) => {
    const [, local = '', , state, , , , uid] = line.trim().split(/\s+/);
    const isListener = state === TCP_LISTEN && Number.parseInt(local.split(':')[1]!, 16) === port;
    return isListener && Number(uid) !== process.getuid?.();
  });
}

function portAt(address: BridgeAddress): number {
  if ('port' in address) return address.port;
  try {
    const text = readOwnFile(address.file);
    if (!/^[1-9]\d{0,4}$/.test(text) || Number(text) > 65_535) throw new Error('it does not hold a port');
    if (isAnothersPort(Number(text))) throw new Error('another user listens on that port');
    return Number(text);
  } catch (error) {
    throw unreachable(`The port of Cursor's bridge cannot be taken from ${address.file}: ${causeOf(error)}.`);
  }
}

export function parseTabs(text: string): CursorTab[] {
  if (text === 'No browser tabs open.') return [];
  const [heading, ...lines] = text.split('\n');
  const tabs = lines.map((line) => TAB_LINE.exec(line)?.groups).filter((tab) => tab !== undefined);
  // A list that is misread would make an open tab seem closed.
  if (heading !== 'Open tabs:' || tabs.length === 0 || tabs.length < lines.length)
    throw unreachable("Cursor's bridge lists its tabs in a form that surf does not know.");
  return tabs.map(({ viewId, title, url }) => ({ viewId: viewId!, title: title!, url: url! }));
}

/** A client of cursor-browser-bridge, the Cursor extension that offers the built-in browser over HTTP. */
export class Bridge {
  constructor(
    readonly port: number,
    private readonly callMs: number,
  ) {}

  static async connect(address: BridgeAddress, callMs: number): Promise<Bridge> {
    const bridge = new Bridge(portAt(address), callMs);
    await bridge.checkHealth();
    return bridge;
  }

  async checkHealth(): Promise<void> {
    const { value } = await this.request('/health', undefined, HEALTH_TIMEOUT_MS);
    if (!z.object({ ok: z.literal(true) }).safeParse(value).success)
      throw unreachable(`The program on port ${this.port} is not Cursor's bridge.`);
  }

  async tabs(): Promise<CursorTab[]> {
    return parseTabs((await this.call('tabs', {})).text);
  }

  async call(tool: 'tabs' | 'evaluate' | 'navigate' | 'lock' | 'unlock', args: object): Promise<ToolReply> {
    const { status, value } = await this.request('/tool', { name: `browser_${tool}`, args }, this.callMs);
    const content = status === 200 && replySchema.safeParse(value).data?.content;
    if (!content) {
      const why = z.object({ error: z.string() }).safeParse(value).data?.error ?? `HTTP ${status}`;
      throw new SurfError('tab_unavailable', `Cursor's bridge failed in browser_${tool}: ${why}`, {
        hint: "Reload Cursor's window, then run the command again.",
      });
    }
    return {
      text: content.find(({ type }) => type === 'text')?.text ?? '',
      viewId: content.find(({ type }) => type === 'metadata')?.viewId,
    };
  }

  private request(path: string, body: unknown, timeoutMs: number) {
    return requestJson(`http://127.0.0.1:${this.port}${path}`, { body, timeoutMs }).catch((error: unknown) => {
      throw unreachable(`Cursor's bridge does not answer on port ${this.port}: ${messageOf(error)}.`);
    });
  }
}
