import { unescape } from 'node:querystring';
import { literally } from '../../machines/pattern.ts';
import { holdsSecret } from '../../machines/workflow/secrets.ts';
import { hasOpaquePart } from '../base/secrets/opaque.ts';
import { isSecretField, REDACTED, redactUrl } from '../base/secrets/redact.ts';
import { startCommands } from '../contract/workflows/start.ts';
import type { RecordedArgument, RecordedEvent } from './recording.ts';
import { asLiteral, placeholderFor } from './templates.ts';

/** A field that was given a value. */
export interface FilledField {
  /** What it is called, best first: its label, then its `name` and `id`. */
  names: string[];
  isSecret: boolean;
  /** A `choice` is the page's own text, and so is kept as the argument's default. */
  kind?: 'choice' | 'files';
}

/** The value of each argument, by its name. */
export type Values = ReadonlyMap<string, string>;

const NAME_CHARS = 30;
/** Shorter values turn up everywhere by chance, as `1` does in `page=1`. */
const MIN_DISTINCT_CHARS = 3;
const MIN_SECRET_CHARS = 4;
const MIN_TOKEN_CHARS = 6;
const MAX_REPLY_DEPTH = 6;
const MAX_REMEMBERED = 5000;
/** How a field that shows what is typed may be labelled when it takes a secret. */
const SECRET_LABEL =
  /pass ?(code|word|phrase)|(security|verification|recovery|backup|access|one.time|login|sms|auth\w*) code|\b[2m]fa\b|\btotp\b|card number|mot de passe|kennwort|contraseña|\bsenha\b|wachtwoord|hasło|пароль|密码|密碼|パスワード|비밀번호/i;
const FLAGS_OF_USE = [...Object.keys(startCommands.use.input.shape), 'json', 'help'];

/** Whether a whole part of an address is too mixed for a word, as `a8Xk2p` is. Capitals alone are a product's code. */
const isShortToken = (text: string): boolean =>
  /^(?=.*[a-z])[A-Za-z\d]{6,}$/.test(text) && (text.match(/\D(?=\d)|\d(?=\D)/g) ?? []).length >= 3;

/** A label as an argument's name. Empty if it has letters that no such name can have. */
function slugOf(label: string): string {
  const plain = label.normalize('NFKD').replaceAll(/\p{M}/gu, '');
  if (/(?![a-z])\p{L}/iu.test(plain)) return '';
  const words = plain.replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  const slug = (words.match(/[a-z][a-z\d]*/g) ?? []).join('_');
  return slug.length > NAME_CHARS ? slug.slice(0, NAME_CHARS + 1).replace(/_[^_]*$/, '') : slug;
}

/**
 * The arguments of a recording. It turns captured text into templates, with a placeholder for each typed value and
 * each credential. The values themselves stay in memory.
 */
export class RecordedArguments {
  /** Whether the tab has shown a text to hold a secret, such as a cookie's value. */
  isKnownSecret: (text: string) => boolean = () => false;
  private readonly declared = new Map<string, RecordedArgument>();
  private readonly typed = new Map<string, string>();
  /** The argument that stands for each token, by the token. */
  private readonly tokens = new Map<string, string>();
  /** The parts of addresses that have been seen as they are. To type one later does not make it an argument. */
  private readonly fixedParts = new Set<string>();
  private readonly learnt = new Set<string>();
  private readonly changed = new Set<string>();

  constructor(
    private readonly keepsValues = false,
    earlier: RecordedEvent[] = [],
  ) {
    for (const event of earlier) if (event.type === 'argument') this.declared.set(event.name, event.declared);
  }

  /** What has been typed so far. */
  get values(): Values {
    return new Map(this.typed);
  }

  /** Gives a field its own argument, unless `earlier` names it, and returns the argument's name. */
  fill(field: FilledField, value: string, earlier?: string): string {
    const labels = field.names.filter((label) => !this.isSensitive(label));
    const name = earlier ?? this.freeName([...labels, field.isSecret ? 'password' : 'text']);
    const isSecret =
      field.isSecret ||
      field.names.some((label) => !field.kind && SECRET_LABEL.test(label)) ||
      !!this.declared.get(name)?.secret ||
      redactUrl(value) !== value ||
      this.holdsTypedSecret(value);
    const isKept = (this.keepsValues || field.kind === 'choice') && field.kind !== 'files' && !isSecret;
    this.typed.set(name, value);
    this.declare(name, {
      description: labels[0] ?? '',
      ...(isKept && !this.isSensitive(value) ? { default: value } : { required: true }),
      ...(isSecret && { secret: true }),
      ...(field.kind === 'files' && { type: 'files' }),
    });
    return name;
  }

  /** Frees the name of an argument whose command failed. A secret stays one. */
  withdraw(name: string): void {
    if (this.declared.get(name)?.secret) this.learnToken(this.typed.get(name)!);
    for (const known of [this.declared, this.typed, this.changed]) known.delete(name);
  }

  /** Remembers the credentials in a JSON reply, so that they are known when they turn up in an address. */
  learnTokensIn(value: unknown, key = '', depth = 0): void {
    if (typeof value === 'string' && isSecretField(key, value)) this.learnToken(value);
    if (typeof value !== 'object' || value === null || depth === MAX_REPLY_DEPTH) return;
    for (const [name, part] of Object.entries(value)) this.learnTokensIn(part, name, depth + 1);
  }

  /** The events for the declarations that have changed since the last call. */
  takeChanges(): RecordedEvent[] {
    const names = [...this.changed];
    this.changed.clear();
    return names.map((name) => ({ type: 'argument', name, declared: this.declared.get(name)! }));
  }

  /** Whether a text may hold a credential, and so must not be written. */
  isSensitive(text: string): boolean {
    return (
      hasOpaquePart(text) ||
      redactUrl(text) !== text ||
      this.isKnownSecret(text) ||
      [...this.learnt].some((token) => text.includes(token)) ||
      this.holdsTypedSecret(text)
    );
  }

  /** A person's own words, such as a mark, without those that may be a credential. */
  prose(text: string): string {
    const known = [...this.typedSecrets.map(([, value]) => value), ...this.tokens.keys()];
    const rest = redactUrl(known.reduce((left, secret) => left.replaceAll(secret, REDACTED), text));
    const kept = rest.replaceAll(/\S+/g, (word) => (this.isSensitive(word) ? REDACTED : word));
    return this.isSensitive(kept) ? REDACTED : kept;
  }

  /** A text as a template: a placeholder if it is what was typed. */
  text(text: string, values: Values = this.typed): string {
    const name = [...values].findLast(([, value]) => value === text && value.length >= MIN_DISTINCT_CHARS)?.[0];
    return name ? placeholderFor(name) : asLiteral(text);
  }

  /**
   * A selector as a template, or undefined if it may hold a credential. A quoted text that was typed, such as a
   * suggestion's name, follows its argument. `own` is the argument that the step itself fills in.
   */
  selector(selector: string, own?: string): string | undefined {
    const values = new Map([...this.typed].filter(([name]) => name !== own));
    const pieces = [...selector.matchAll(/"((?:\\.|[^"\\])*)"|[^"]+|"/gs)].map(([piece, quoted]) => {
      const text = quoted?.replaceAll(/\\(.)/gs, '$1') ?? '';
      if (this.text(text, values) !== asLiteral(text)) return `"${this.text(text, values)}"`;
      return this.isSensitive(quoted === undefined ? piece : text) ? undefined : asLiteral(piece);
    });
    return pieces.includes(undefined) ? undefined : pieces.join('');
  }

  /** An address as a template, without its user and password. `values` are those from when it was requested. */
  url(address: string, values: Values = this.typed): string {
    const { protocol, host, pathname, search, hash } = new URL(address);
    const [, route = '', routeQuery = ''] = /^(#[^?=]*(?=\?|$))?(.*)$/s.exec(hash)!;
    const path = (text: string): string =>
      text
        .split('/')
        .map((segment, index, all) => this.part(segment, unescape(segment), all[index - 1] ?? '', false, values))
        .join('/');
    const query = (text: string): string => text.slice(0, 1) + this.form(text.slice(1), values);
    return `${protocol}//${host}${path(pathname)}${query(search)}${route && `#${path(route.slice(1))}`}${query(routeQuery)}`;
  }

  /** A query or a form's body as a template. */
  form(text: string, values: Values): string {
    const part = (raw: string, key: string): string =>
      this.part(raw, unescape(raw.replaceAll('+', ' ')), key, true, values);
    const pairs = text.split('&').map((pair) => {
      const [, key = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(pair)!;
      if (value === undefined || this.isSensitive(unescape(key))) return part(pair, '');
      return `${asLiteral(key)}=${part(value, unescape(key))}`;
    });
    return pairs.join('&');
  }

  /** One segment or value of an address as a template. `key` is the parameter's name, or the segment before. */
  private part(raw: string, text: string, key: string, isParameter: boolean, values: Values): string {
    if (text === '') return '';
    const isFixed = this.fixedParts.has(`${key}=${text}`);
    const typed = [...values].filter(
      ([name, value]) => !isFixed && value !== '' && (value.length >= MIN_DISTINCT_CHARS || slugOf(key) === name),
    );
    const whole = typed.findLast(([, value]) => value.trim().toLowerCase() === text.trim().toLowerCase());
    if (whole) return placeholderFor(whole[0]);
    const isNamedSecret = isParameter
      ? redactUrl(`?${key}=${raw}`) !== `?${key}=${raw}` || isSecretField(key, text)
      : isSecretField(key, text) && /^(?=.*\d).{6,}$/.test(text);
    if (isNamedSecret || isShortToken(text) || this.isSensitive(text))
      return placeholderFor(this.tokenFor(text, isParameter ? key : `${key} id`));
    for (const [name, value] of typed) {
      const pieces = text.split(new RegExp(`(?<![\\p{L}\\p{N}])${literally(value)}(?![\\p{L}\\p{N}])`, 'iu'));
      if (pieces.length > 1)
        return pieces.map((piece) => encodeURIComponent(piece.toWellFormed())).join(placeholderFor(name));
    }
    if (this.fixedParts.size < MAX_REMEMBERED) this.fixedParts.add(`${key}=${text}`);
    return asLiteral(raw);
  }

  private get typedSecrets(): [name: string, value: string][] {
    return [...this.typed].filter(
      ([name, value]) => this.declared.get(name)?.secret && value.length >= MIN_SECRET_CHARS,
    );
  }

  private holdsTypedSecret(text: string): boolean {
    return holdsSecret(text, Object.fromEntries(this.typedSecrets));
  }

  private learnToken(token: string): void {
    if (token.length >= MIN_TOKEN_CHARS && this.learnt.size < MAX_REMEMBERED) this.learnt.add(token);
  }

  private tokenFor(token: string, label: string): string {
    if (this.tokens.has(token)) return this.tokens.get(token)!;
    const name = this.freeName([this.isSensitive(label) ? '' : label, 'token']);
    this.declare(name, { description: 'A token or an id in an address', required: true, secret: true });
    this.tokens.set(token, name);
    return name;
  }

  private freeName(labels: string[]): string {
    const slug = labels.map(slugOf).find(Boolean)!;
    const stem = FLAGS_OF_USE.includes(slug) ? `${slug}_value` : slug;
    let name = stem;
    for (let number = 2; this.declared.has(name); number++) name = `${stem}_${number}`;
    return name;
  }

  private declare(name: string, declared: RecordedArgument): void {
    if (JSON.stringify(declared) !== JSON.stringify(this.declared.get(name))) this.changed.add(name);
    this.declared.set(name, declared);
  }
}
