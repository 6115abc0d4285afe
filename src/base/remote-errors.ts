/** The errors of the link between a remote client and its host. They are part of the table in `error-codes.ts`. */
export const remoteErrors = {
  bad_credential: { exit: 'usage', hint: 'Make one on the host: surf remote authorize LABEL --output FILE' },
  credential_refused: { exit: 'failure', hint: 'On the host, see who is authorized: surf remote list' },
  host_mismatch: {
    exit: 'failure',
    hint: "Check the address. If the host's home has been replaced, make a new credential there: surf remote authorize",
  },
  remote_unreachable: {
    exit: 'failure',
    hint: 'Check the address and the network. On the host, run `surf up`, then: surf remote list',
  },
  handshake_timeout: {
    exit: 'failure',
    hint: 'Check that surf listens at that address. Behind a proxy that ends TLS, add --remote-tls.',
  },
  remote_busy: { exit: 'failure', hint: 'Run fewer commands at once, then run this one again.' },
  request_too_large: { exit: 'usage', hint: 'Give the large part as a file, then run the command again.' },
  path_escapes: {
    exit: 'failure',
    hint: 'Nothing was written. Name each file or folder that the command is to write.',
  },
  host_only: {
    exit: 'usage',
    hint: 'Run it on the host or, for an engine of your own, unset SURF_REMOTE or SURF_SOCKET.',
  },
} as const;
