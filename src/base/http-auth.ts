/** Whether a browser's cause for a failed load means that the server wants a user name and a password. */
export const wantsCredentials = (cause: string): boolean =>
  /ERR_(INVALID|MISSING)_AUTH_CREDENTIALS|ERR_TOO_MANY_RETRIES/.test(cause);

export const WANTS_CREDENTIALS = 'the site wants a user name and a password';

export const CREDENTIALS_HINT =
  'Give them in the address, percent-encoded: surf go https://USER:PASSWORD@HOST/PATH. Or let a person sign in: surf wait --human';
