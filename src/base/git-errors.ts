/** The errors of `--diff`, `--staged` and `apply`. */
export const gitErrors = {
  git_failed: { exit: 'usage', hint: 'Run it in a git repository, where `git status` works.' },
  no_change: { exit: 'usage', hint: 'See `git status`. For commits, name a branch or a range: --diff main' },
  bad_patch: {
    exit: 'failure',
    hint: 'Ask for a unified diff against the files as they are now: surf follow ID PROMPT',
  },
  patch_unsafe: { exit: 'failure', hint: 'Read the patch, and make that change yourself if you want it.' },
  already_applied: { exit: 'failure', hint: 'See what the files have now: git diff' },
} as const;
