import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect } from 'vitest';
import { shellQuote } from '../../src/base/shell-quote.ts';
import { findProgram } from '../../src/home/programs.ts';
import { onTerminal, start, SURF, test } from './shell.ts';

describe('completion', () => {
  test.for([
    ['resu', ['result', 'resume']],
    ['tab ung', ['ungroup']],
    ['oracle f', ['follow']],
    ['--session one scroll bo', ['bottom']],
    ['rounds --label ask --state c', ['captured', 'cancelled']],
    ['rounds --state=q', ['--state=queued']],
    ['ask Hi --judge cl', ['claude']],
    ['do rev', ['review-loop']],
    ['result ID --output-dir ', [':folders']],
    ['result ', []],
  ] as const)('of "%s" starts no engine', async ([line, offers], { surf, home }) => {
    const { stdout, stderr, code } = await surf(['__complete', ...line.split(' ')]);

    expect(stdout.match(/^\S+/gm) ?? []).toEqual(offers);
    expect([code, stderr, existsSync(home)]).toEqual([0, '', false]);
  });

  const shells = {
    bash: ['bash --norc -i', 'eval "$(surf completion bash)"'],
    zsh: ['zsh -f -i', 'autoload compinit; compinit -u -D; eval "$(surf completion zsh)"'],
    fish: ['fish --no-config -i', 'surf completion fish | source'],
  };

  test.for(Object.entries(shells))(
    'works at the Tab key in %s',
    async ([shell, [command, load]], { folder, home, skip }) => {
      skip(!findProgram(shell) && !process.env.CI, `${shell} is not installed.`);
      mkdirSync(join(folder, 'bin'));
      writeFileSync(join(folder, 'my notes.md'), '');
      const surf = `case $1 in ask) printf '<%s>' "$@"; echo ;; *) exec ${SURF.map(shellQuote).join(' ')} "$@" ;; esac`;
      writeFileSync(join(folder, 'bin/surf'), `#!/bin/sh\n${surf}\n`, { mode: 0o755 });
      const PATH = join(folder, 'bin') + delimiter + process.env.PATH;
      const env = { PATH, HOME: folder, SURF_HOME: home, TERM: 'dumb' };

      const { child, done } = start(onTerminal(command!.split(' ')), { cwd: folder, env });
      child.stdin.write(`${load}\nsurf as\t--deta\t--provider=cla\t--file my\t\nexit\n`);

      expect((await done).stdout).toContain('<ask><--detach><--provider=claude><--file><my notes.md>');
    },
  );
});
