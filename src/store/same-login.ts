import { sha256 } from '../base/files.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { publish } from './event-bus.ts';

/** Records whose login an account has, by the site's id for the user, of which only a digest is kept. */
export async function noteLogin(store: Store, account: string, user: string | null): Promise<void> {
  const provider = account.slice(account.indexOf('/') + 1);
  const login = user ? sha256(`${provider}/${user}`) : null;
  if (login === (await store.hget(keys.logins, account))) return;
  await (login ? store.hset(keys.logins, account, login) : store.hdel(keys.logins, account));
  await publish(store, { kind: 'account', account });
}

/** The other accounts that were last seen with the same login. */
export async function readSameLoginAccounts(store: Store, account: string): Promise<string[]> {
  const logins = await store.hgetall(keys.logins);
  return Object.keys(logins).filter((other) => other !== account && logins[other] === logins[account]);
}
