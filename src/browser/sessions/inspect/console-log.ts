import type { ConsoleMessage, Page } from 'playwright-core';
import { MAX_CONSOLE_CHARS, MAX_CONSOLE_MESSAGES } from '../../../contract/page/inspect-limits.ts';
import type { Message } from '../../../contract/page/logs-views.ts';
import { perTab } from '../command-tab.ts';
import { cameFrom } from '../provenance.ts';
import { RingBuffer } from './ring-buffer.ts';
import type { Redactor } from './redactor.ts';

const levels: Record<string, Message['level']> = {
  error: 'error',
  assert: 'error',
  warning: 'warn',
  info: 'info',
  debug: 'debug',
  verbose: 'debug',
};

const clipped = (text: string): string =>
  text.length > MAX_CONSOLE_CHARS ? `${text.slice(0, MAX_CONSOLE_CHARS)}… (${text.length} characters)` : text;

function fromConsole(message: ConsoleMessage): Message {
  const { url, lineNumber } = message.location();
  return {
    time: new Date(message.timestamp()).toISOString(),
    level: levels[message.type()] ?? 'log',
    text: clipped(message.text()),
    source: url ? `${clipped(url)}:${lineNumber + 1}` : null,
  };
}

function fromError({ name, message, stack }: Error): Message {
  const text = clipped(`Uncaught ${stack || [name, message].filter(Boolean).join(': ')}`);
  return { time: new Date().toISOString(), level: 'error', text, source: null };
}

/** Whether Chrome itself warns about its model. A page's own message has arguments. */
const isModelWarning = (message: ConsoleMessage): boolean =>
  message.type() === 'warning' && message.args().length === 0 && /model|text session/i.test(message.text());

class ConsoleLog extends RingBuffer<Message> {
  readonly ready: Promise<void>;
  /** Whether surf has called the Prompt API in this tab. Chrome's warnings about that are then not the page's. */
  hasAskedModel = false;

  constructor(private readonly page: Page) {
    super(MAX_CONSOLE_MESSAGES);
    // Chrome replays what the document said before we came.
    this.ready = Promise.all([page.consoleMessages({ filter: 'all' }), page.pageErrors({ filter: 'all' })]).then(
      ([messages, errors]) => {
        const inOrder = messages.toSorted((one, other) => one.timestamp() - other.timestamp());
        for (const message of [...inOrder.map(fromConsole), ...errors.map(fromError)]) this.keep(message);
        page.on('console', (message) => {
          if (!this.hasAskedModel || !isModelWarning(message)) this.keep(fromConsole(message));
        });
        page.on('pageerror', (error) => this.keep(fromError(error)));
      },
      () => {},
    );
  }

  private keep(message: Message): void {
    // Chrome asks for an icon whether or not the page names one.
    if (message.source?.endsWith('/favicon.ico:1')) return;
    this.add(
      cameFrom(
        message,
        this.page.frames().map((frame) => frame.url()),
      ),
    );
    this.announce(message);
  }
}

export const consoleOf = perTab((tab) => new ConsoleLog(tab.page));

export const redactMessage = (message: Message, redactor: Redactor): Message => ({
  ...message,
  text: redactor.text(message.text),
  source: message.source && redactor.text(message.source),
});
