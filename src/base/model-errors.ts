/** The error codes of calls to a model, for the table in `error-codes.ts`. */
export const modelErrors = {
  provider_not_configured: { exit: 'failure', hint: 'See docs/models.md, and: surf semantic auth status' },
  provider_authentication: { exit: 'failure', hint: 'See which key is in use: surf semantic auth status' },
  provider_invalid_request: { exit: 'failure', hint: "Check the model's name and its server's address: surf config" },
  provider_rate_limited: { exit: 'failure', hint: 'Wait, then run the command again.' },
  provider_unavailable: { exit: 'failure', hint: "Check the network and the server's address: surf config" },
  provider_timeout: {
    exit: 'failure',
    hint: 'Run the command again, or allow more with SURF_SEMANTIC_TIMEOUT_SECONDS.',
  },
  provider_cancelled: { exit: 'failure', hint: 'Run the command again.' },
  provider_invalid_response: { exit: 'failure', hint: 'Run the command again, or choose another model with --model.' },
  semantic_invalid_request: { exit: 'usage', hint: 'See the limits in docs/models.md.' },
} as const;
