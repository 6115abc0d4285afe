import type { CompatCommand } from '../compat-command.ts';
import { download } from './downloads.ts';
import { extract } from './extract.ts';
import { otherSites } from './other-sites.ts';
import { preflight, roundtripPreflight } from './preflight.ts';
import { recover } from './recover.ts';
import { backgroundSanity, e2eSanity, monitoringSanity, noActivateSanity, sanity } from './sanity.ts';
import { submit } from './submit.ts';
import { webSanity } from './web-sanity.ts';

export const webgpt: CompatCommand[] = [
  submit,
  extract,
  recover,
  download,
  preflight,
  roundtripPreflight,
  sanity,
  noActivateSanity,
  backgroundSanity,
  e2eSanity,
  monitoringSanity,
  ...otherSites,
  ...webSanity,
];
