/** The prefixes of known tokens and keys, and the labels before them, each up to a `-`, `_`, `.`, `:` or `=`. */
const OPENINGS = String.raw`
  gh[pousr]_ _pat_ npm_ lin_api_ shp\w\w_ \bops_ k_live_ hf_ gsk_ _v1_ whsec_ sbp_
  xox\w- xapp- sk-(?=[\w-]{40}) gl\w{2,3}-(?=[\w-]{20}) pypi- xai- pplx- tskey- GOCSPX- KEY- BLOCK- Private-
  SG\. ya29\. hvs\. hooks\.(?=slack)
  :(?=//[^\s/]{1,600}@|_auth) AccountKey= (?:ccess|CCESS)_?(?:KEY|[Kk]ey)["']?\s*[:=]`;

/** Patterns for text that may be a secret. Each finds one character first, several times as fast as a list of words. */
const CLUES = [
  new RegExp(`[-_.:=](?<=${OPENINGS.trim().replaceAll(/\s+/g, '|')})`),
  /A(?:KIA|SIA|Iza|TATT3)/,
  /LS0tLS1CRUdJTi/,
];

/** A quick test that spares most files the scanner's cost. It is false only where the scanner would find nothing. */
export const mayHoldSecret = (text: string): boolean => CLUES.some((clue) => clue.test(text));
