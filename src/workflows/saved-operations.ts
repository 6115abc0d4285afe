import { join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { parseDocument } from 'yaml';
import { textOf } from '../../machines/workflow/escape.ts';
import type { Fields } from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';
import type { ClientSource } from '../playbooks/client.ts';
import { isSecret } from './arguments.ts';
import { ownFolderOf, trustFile } from './library.ts';
import { findPlaybook } from './operation.ts';
import { readPlaybook, writePlaybook } from './playbooks.ts';
import { operation as operationSchema, parseWhole, playbook as playbookSchema } from './schema.ts';
import { partitionByTrust, playbookFile, type SearchRoots } from './search-path.ts';
import { parseSource, readSource, suggestion } from './source.ts';
import { trustIn } from './trust.ts';

interface NewOperation {
  playbook: string;
  op: string;
  operation: object;
  origin: string | null;
}

/** A playbook's text with one operation set. Its comments and its other operations stay. */
function withOperation(file: string, op: string, operation: object): string {
  const source = readSource(file);
  parseWhole(playbookSchema, source);
  if (/\.jsonc?$/.test(file)) {
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    return applyEdits(source.text, modify(source.text, ['ops', op], operation, { formattingOptions }));
  }
  const document = parseDocument(source.text);
  document.setIn(['ops', op], document.createNode(operation));
  return document.toString();
}

/** Adds an operation to a playbook, or replaces the one of that name. Nothing is written unless the whole compiles. */
export function saveOperation(
  { playbook: name, op, operation, origin }: NewOperation,
  project: boolean,
  roots: SearchRoots,
) {
  const { scope, path: folder } = ownFolderOf(project, roots);
  const existing = playbookFile(join(folder, name));
  const file = { name, scope, path: existing ?? join(folder, name, 'playbook.json') };
  const text = existing
    ? withOperation(existing, op, operation)
    : `${JSON.stringify({ name, origin: origin ?? undefined, ops: { [op]: operation } }, null, 2)}\n`;
  const { ops } = readPlaybook(file, roots, parseSource(file.path, text)).view;
  // What a project's file had before is somebody else's, unless the user has trusted it.
  const isOwn = !existing || trustIn(roots.home, existing) === 'trusted';
  writePlaybook(file.path, text);
  if (scope === 'project' && isOwn) trustFile('playbooks', file, roots);

  const { usable, blocked } = partitionByTrust('playbooks', roots);
  const used = usable.find((one) => one.name === name);
  const reason = blocked.find(({ path }) => path === file.path)?.reason;
  const warnings = used?.path === file.path ? [] : [reason ?? `In this folder, ${used?.path} is used instead.`];
  return { file, view: ops.find((one) => one.name === op)!, warnings };
}

/** The request of a saved read. With no `op`, the playbook must have only one that has a request. */
export function savedRequestOf(name: string, op: string | undefined, roots: SearchRoots): ClientSource {
  const found = findPlaybook(name, roots);
  const { ops, origin } = readPlaybook(found, roots).view;
  const hint = `See: surf pb ops ${name}`;
  const fitting = ops.filter((one) => (op ? one.name === op : one.strategies.includes('request')));
  if (op && fitting.length === 0)
    throw new SurfError('unknown_playbook', `The playbook ${name} has no operation "${op}".`, {
      hint: suggestion(
        op,
        ops.map((one) => one.name),
        hint,
      ),
    });
  if (fitting.length > 1) throw new SurfError('bad_usage', `${name} has several operations: give --op.`, { hint });
  const written = fitting[0] && parseWhole(playbookSchema, readSource(found.path)).ops[fitting[0].name];
  const { request, effect, args = {} } = operationSchema.partial().parse(written ?? {});
  if (effect === 'write') throw new SurfError('not_a_read', 'A write gets no client.', { hint });
  if (!request)
    throw new SurfError('bad_client', `${name} ${op ?? ''} has steps, but no request.`.replace('  ', ' '), {
      hint: `Make it of a recording: surf pb client derive ${name} --op ${op ?? 'OP'} --out DIR`,
    });
  const { url, method = 'GET', headers = {}, pick } = request;
  const address = /^https?:/i.test(textOf(url))
    ? textOf(url)
    : `${origin?.replace(/\/$/, '')}/${textOf(url).replace(/^\//, '')}`;
  const declared = Object.entries(args).map(([arg, one]) => [arg, { ...one, secret: isSecret(arg, one) }] as const);
  const texts = Object.entries(headers as Fields).map(
    ([header, value]) => [header.toLowerCase(), textOf(value)] as const,
  );
  return {
    playbook: name,
    op: fitting[0]!.name,
    source: 'playbook',
    method: textOf(method),
    url: address.replace(/^https?:\/\/[^/?]+(?=\?|$)/i, '$&/'),
    // In the browser it goes with the page's cookies.
    headers: { cookie: '', ...Object.fromEntries(texts) },
    pick: pick === undefined ? undefined : textOf(pick),
    declared: Object.fromEntries(declared),
  };
}
