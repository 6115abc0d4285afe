import { unescape } from 'node:querystring';
import { REDACTED } from '../base/secrets/redact.ts';
import type { Observation, SeenControl } from '../contract/page/observation.ts';

/** Verbs that change something. A site may do that on a plain GET, so a link that has one counts as a write. */
const WRITE_WORDS = [
  '(log|sign) ?(out|off)|delete|del|destroy|remove|erase|wipe|purge|trash|discard|empty|clear|reset|revoke|terminate',
  'cancel|close|deactivate|disable|enable|activate|toggle|archive|restore|mark|install|uninstall|disconnect|unlink',
  'un(subscribe|follow|like|block|publish|lock|pin|star)|subscribe|follow|like|(up|down)?vote|flag|block|ban|hide|join|leave',
  'buy|purchase|pay|(re)?order now|place order|reorder|transfer|withdraw|donate|refund|redeem|claim|renew|upgrade|add ?to',
  'confirm|approve|accept|reject|decline|deny|grant|authori[sz]e|send|resend|submit|publish|save|apply|opt ?(in|out)',
  'löschen|entfernen|abmelden|kündigen|kaufen|bestätigen|supprimer|déconnexion|déconnecter|annuler|acheter|confirmer',
  'eliminar|borrar|cerrar sesión|salir|comprar|cancelar|confirmar|excluir|remover|sair|elimina|esci|verwijderen|uitloggen',
  'удалить|выйти|выход|купить|отписаться|отменить',
].join('|');
const JOINED_WRITE_WORDS = '删除|刪除|退出|注销|登出|购买|取消|削除|ログアウト|購入|解除|삭제|로그아웃|구매|취소';
const WRITE_WORD = new RegExp(`(?<![\\p{L}])(${WRITE_WORDS})(?![\\p{L}])|${JOINED_WRITE_WORDS}`, 'iu');
/** A parameter that proves a request to be the user's own, or that says what to do. */
const WRITE_PARAMETER = /nonce|token|csrf|xsrf|sesskey|^(auth|sig|signature|_method|action|do|op|cmd)$/i;
/** A link with more words than this is a headline, in which a verb means nothing. */
const MAX_COMMAND_WORDS = 5;

const asWords = (text: string): string => text.replaceAll(/(?<=\p{Ll})(?=\p{Lu})|[^\p{L}\p{N}]+/gu, ' ').trim();

/** Whether a name, or a part of an address, reads as a command: it has a verb and is short, or begins with the verb. */
export function isCommand(text: string): boolean {
  const words = asWords(text);
  const verb = WRITE_WORD.exec(words);
  return !!verb && (verb.index === 0 || words.split(' ').length <= MAX_COMMAND_WORDS);
}

/** Whether an address looks as if opening it would change something. */
export function isWriteAddress({ href, pathname, searchParams, hash }: URL): boolean {
  const parts = [...`${pathname}/${hash}`.split('/').map((part) => unescape(part)), ...[...searchParams].flat()];
  return (
    href.includes(REDACTED) ||
    parts.some(isCommand) ||
    [...searchParams.keys()].some((key) => WRITE_PARAMETER.test(key))
  );
}

/** Where a link leads, unless it is a script's (`#`, `javascript:`), and so is really a button. */
export function destinationOf({ href }: SeenControl): URL | undefined {
  const url = href === undefined ? null : URL.parse(href);
  return url && url.protocol !== 'javascript:' && !url.href.endsWith('#') ? url : undefined;
}

export function leadsElsewhere(control: SeenControl, { origin }: Observation): boolean {
  const url = destinationOf(control);
  return !!url && url.origin !== origin;
}

/** The address of a link that only opens another page of the same origin. Only such a link needs no leave. */
export function plainAddressOf(control: SeenControl, { origin, isMainFrame }: Observation): string | undefined {
  const url = destinationOf(control);
  if (!url || !isMainFrame || url.origin !== origin || !/^https?:$/.test(url.protocol) || url.username)
    return undefined;
  const isWrite = control.hasSideEffect || control.role === 'button' || isCommand(control.name) || isWriteAddress(url);
  return isWrite ? undefined : url.href;
}
