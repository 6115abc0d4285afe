import { literally } from '../../../../machines/pattern.ts';
import { isSecretField, REDACTED, redactUrl } from '../../../base/secrets/redact.ts';
import { perTab, type CommandTab } from '../command-tab.ts';

export type HeaderMap = Record<string, string>;

const WORLD = 'surf-secrets';
const BINDING = 'surfPassword';
const MAX_VALUES = 1000;
const MAX_VALUE_CHARS = 4096;
/** Shorter values are mostly words and numbers that occur everywhere. */
const MIN_TOKEN_CHARS = 8;
const MIN_PASSWORD_CHARS = 4;

/** The headers that are shown whatever their length. Any other may carry a token. */
const PLAIN_HEADER =
  /^(:|accept|access-control-|age$|allow$|alt-svc$|cache-|connection$|content-|cross-origin-|date$|etag$|expires$|host$|if-|keep-alive$|last-modified$|link$|location$|origin$|permissions-policy$|pragma$|priority$|range$|referr?er|retry-after$|sec-(ch|fetch)-|server|strict-transport-|transfer-encoding$|upgrade|user-agent$|vary$|via$|x-(cache|content-type-options|frame-options|powered-by|requested-with|xss-protection)$)/i;

/** Reports passwords as they are typed, from an isolated world. The form is often gone before traffic is read. */
const WATCH_PASSWORDS = `{
  const tell = (field) => field.type === 'password' && field.value && ${BINDING}(field.value);
  const scan = () => document.querySelectorAll('input[type=password]').forEach(tell);
  addEventListener('input', (event) => tell(event.composedPath()[0]), true);
  for (const name of ['DOMContentLoaded', 'click', 'submit']) addEventListener(name, scan, true);
  scan();
}`;

/** Removes secrets from a page's text and headers before they are shown. */
export interface Redactor {
  text(text: string): string;
  headers(headers: HeaderMap): HeaderMap;
}

const NO_REDACTION: Redactor = { text: (text) => text, headers: (headers) => headers };

function formsOf(value: string): string[] {
  const inForm = new URLSearchParams({ v: value }).toString().slice(2);
  return [value, inForm, encodeURIComponent(value.toWellFormed()), JSON.stringify(value).slice(1, -1)];
}

/** The values that a tab has shown to be secret. They are hidden wherever they turn up, under any name. */
class Secrets implements Redactor {
  readonly ready: Promise<unknown>;
  private readonly values = new Set<string>();
  /** Passwords are kept separately, so that a page's many signed URLs do not crowd them out. */
  private readonly passwords = new Set<string>();
  private pattern: RegExp | undefined;
  private lastPassword = '';

  constructor(private readonly tab: CommandTab) {
    tab.listen(({ method, params }) => {
      if (method === 'Runtime.bindingCalled' && params.name === BINDING) this.learnPassword(params.payload);
    });
    const script = { source: WATCH_PASSWORDS, worldName: WORLD, runImmediately: true };
    this.ready = Promise.allSettled([
      tab.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }),
      tab.send('Page.addScriptToEvaluateOnNewDocument', script),
    ]);
  }

  learnHeaders(headers: HeaderMap): void {
    for (const [name, value] of Object.entries(headers)) {
      if (/^cookie$/i.test(name)) for (const pair of value.split(';')) this.learnPair(pair);
      else if (/^set-cookie$/i.test(name)) for (const line of value.split('\n')) this.learnPair(line.split(';')[0]!);
      else if (isSecretField(name) && !PLAIN_HEADER.test(name)) this.learn(value.replace(/^\w+ /, ''));
    }
  }

  learnUrl(url: string): void {
    if (!url.includes('?')) return;
    for (const [name, value] of URL.parse(url)?.searchParams ?? []) if (isSecretField(name, value)) this.learn(value);
  }

  async learnCookies(): Promise<void> {
    const { cookies } = await this.tab.send('Network.getCookies', { urls: [this.tab.page.url()] });
    for (const { value } of cookies) this.learn(value);
  }

  text = (text: string): string => {
    if (this.values.size + this.passwords.size === 0) return redactUrl(text);
    this.pattern ??= new RegExp(
      [...new Set([...this.values, ...this.passwords].flatMap(formsOf))]
        .toSorted((one, other) => other.length - one.length)
        .map(literally)
        .join('|'),
      'g',
    );
    return redactUrl(text.replaceAll(this.pattern, REDACTED));
  };

  headers = (headers: HeaderMap): HeaderMap => {
    const isShown = (name: string, value: string): boolean =>
      PLAIN_HEADER.test(name) || (!isSecretField(name) && value.length < MIN_TOKEN_CHARS);
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, isShown(name, value) ? this.text(value) : REDACTED]),
    );
  };

  private learnPair(pair: string): void {
    this.learn(pair.slice(pair.indexOf('=') + 1).trim());
  }

  private learnPassword(password: string): void {
    // While it is typed, each value is the start of the next.
    if (password.slice(0, -1) === this.lastPassword) this.passwords.delete(this.lastPassword);
    this.lastPassword = password;
    this.learn(password, MIN_PASSWORD_CHARS, this.passwords);
  }

  private learn(value: string, least = MIN_TOKEN_CHARS, known = this.values): void {
    if (value.length < least || value.length > MAX_VALUE_CHARS) return;
    if (!known.delete(value)) this.pattern = undefined;
    known.add(value);
    if (known.size > MAX_VALUES) known.delete(known.values().next().value!);
  }
}

export const secretsOf = perTab((tab) => new Secrets(tab));

export async function redactorFor(tab: CommandTab, { reveal }: { reveal?: boolean }): Promise<Redactor> {
  if (reveal) return NO_REDACTION;
  // A script may have set a cookie that no request has carried yet.
  await secretsOf(tab).learnCookies();
  return secretsOf(tab);
}
