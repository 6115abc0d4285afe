import { z } from 'zod';
import { defineCommand, defineLocalCommand, internal, presets } from '../define.ts';
import { choice, noInput, outputPath, plainText } from '../fields.ts';
import { scopes, type Scope } from '../protocol.ts';
import { table } from '../text.ts';
import { timeText } from '../times.ts';

const local = presets({ topic: 'setup', step: { refused: 'Only the user lets a remote client in or out.' } });

const label = plainText('LABEL', "The client's name").regex(
  /^[a-z0-9][\w.-]{0,63}$/i,
  'expected up to 64 letters, digits, dots, dashes and underscores, starting with a letter or a digit',
);

const clientView = z.object({ id: z.string(), label: z.string(), scope: z.enum(scopes), created_at: z.string() });

/** Where the running engine listens or, if it cannot, why not. */
const listenerView = z.object({ address: z.string().nullable(), trouble: z.string().nullable() });

const meanings: Record<Scope, string> = {
  read: 'It can look at rounds and pages, and change nothing.',
  rounds: "It can look, and ask the chat sites as you. It cannot reach this machine's files, cookies or scripts.",
  full: "It can do all that you can, with this machine's files, cookies and scripts. For less, use --scope rounds or read.",
};

function listenerText({ address, trouble }: z.output<typeof listenerView>): string {
  if (trouble) return `The engine is not listening: ${trouble}.`;
  return address
    ? `The engine listens on ${address}.`
    : 'No engine listens for remote clients. Set SURF_LISTEN=HOST:PORT, or run `surf install --listen HOST:PORT`; then: surf down && surf up';
}

/** The commands with which a host lets remote clients in. */
export const remoteCommands = {
  'remote.authorize': defineLocalCommand({
    summary: 'Make a credential with which another machine can use this engine.',
    example: 'surf remote authorize laptop --scope rounds --output laptop.json',
    positionals: ['label'],
    ...local.once,
    input: z.strictObject({
      label,
      output: outputPath('Write the credential to this new file'),
      scope: choice(scopes, "What it allows: looking, asking too, or all, with this machine's files").default('full'),
    }),
    output: clientView.extend({ file: z.string(), listener: listenerView }),
    text: ({ label: name, scope, file, listener }) =>
      [
        `Authorized ${name}, with the scope ${scope}. ${meanings[scope]}`,
        `Move ${file} to the client by a safe way, and there run: surf --remote HOST:PORT --remote-credential FILE status`,
        listenerText(listener),
      ].join('\n'),
  }),
  'remote.list': defineLocalCommand({
    summary: 'List the remote clients that are authorized, and say where the engine listens.',
    example: 'surf remote list',
    ...local.reads,
    input: noInput,
    output: z.object({ clients: z.array(clientView), listener: listenerView }),
    text: ({ clients, listener }) =>
      [
        clients.length === 0
          ? 'No remote client is authorized. Add one: surf remote authorize LABEL --output FILE'
          : table([
              ['LABEL', 'SCOPE', 'SINCE'],
              ...clients.map((one) => [one.label, one.scope, timeText(one.created_at)]),
            ]),
        listenerText(listener),
      ].join('\n'),
  }),
  'remote.revoke': defineLocalCommand({
    summary: "Withdraw a remote client's credential, and end its connections.",
    example: 'surf remote revoke laptop',
    positionals: ['label'],
    ...local.once,
    input: z.strictObject({ label }),
    output: clientView,
    text: ({ label: name }) =>
      `Revoked ${name}. Its runs and schedules stop. The rounds that it has queued go on; see: surf rounds`,
  }),
  'remote.run': defineCommand({
    summary: "Run one of the commands that read the host's home, such as `logs`, for a remote client.",
    ...local.once,
    ...internal,
    needsStore: false,
    input: z.strictObject({
      command: z.enum([
        'doctor',
        'logs',
        'verify',
        'extension.build',
        'extension.fresh',
        'extension.reload',
        'kde.spaces',
      ]),
      input: z.record(z.string(), z.unknown()),
    }),
    output: z.record(z.string(), z.unknown()),
    update: z.unknown(),
  }),
};
