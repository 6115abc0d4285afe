interface BotCheck {
  waf: string;
  vendor: string;
  /** Marks in `name: value` lines of the headers, of which cookies are some. */
  headers?: RegExp;
  body?: RegExp;
  /** Marks that the vendor puts on every reply. They name it, but do not show that it stopped this one. */
  presence?: RegExp;
}

const BOT_CHECKS: BotCheck[] = [
  { waf: 'cloudflare_turnstile', vendor: 'Cloudflare Turnstile', body: /cf-turnstile/ },
  {
    waf: 'cloudflare_managed_challenge',
    vendor: 'Cloudflare',
    headers: /^cf-mitigated:|\bcf_clearance=/m,
    // Cloudflare adds the scripts under `scripts/` to ordinary pages too.
    body: /challenge-platform(?!\/scripts\/)|_cf_chl_opt/,
    presence: /^cf-ray:|^server: cloudflare|\b__cf_bm=/m,
  },
  {
    waf: 'akamai_bot_manager',
    vendor: 'Akamai Bot Manager',
    headers: /\b(_abck|bm_sz|ak_bmsc)=/,
    body: /akamai(?!hd|zed)|sensor_data/,
  },
  { waf: 'datadome', vendor: 'DataDome', headers: /\bdatadome[=:]/, body: /datadome|\bdd\.js|captcha-delivery\.com/ },
  { waf: 'perimeterx', vendor: 'PerimeterX', headers: /\b_px(\d|hd)?=/, body: /perimeterx|human-challenge|px-captcha/ },
  {
    waf: 'incapsula',
    vendor: 'Imperva Incapsula',
    headers: /\b(incap_ses|visid_incap)_/,
    body: /incapsula/,
    presence: /^x-cdn: (imperva|incapsula)/m,
  },
  { waf: 'aws_waf', vendor: 'AWS WAF', headers: /^x-amzn-waf-action:/m, body: /aws-?waf-?(token|integration|cookie)/ },
];

/** Headers that say outright that the reply is a check. */
const DECLARED = /^(cf-mitigated: challenge|x-amzn-waf-action: (challenge|captcha))/m;
/** What a check says to a visitor. The word CAPTCHA alone is not enough, since forms and articles have it. */
const CHECK_WORDS =
  /(verify(ing)?|confirm|prove|mak(e|ing) sure) (that )?you(['’]re| are) (a human|human|not a (ro)?bot)|are you a (robot|human)|checking (your browser|if the site connection is secure)|(complete|solve) the (captcha|security check)|captcha (is )?required|press (&|&amp;|and) hold to confirm|incapsula incident id|enable javascript and cookies to continue|unusual traffic from your computer/;
const CHECK_TITLE = /^(just a moment|attention required|pardon our interruption|human verification|captcha$)/i;
/** The titles that nothing but a check has, whatever its status and however long it explains itself. */
const SURE_TITLE = /^(making sure you['’]re not a bot!|client challenge|robot check)$/i;
const SCANNED_CHARS = 50_000;
const MAX_CHECK_CHARS = 1000;

export interface Shown {
  status: number | null;
  headers: Record<string, string>;
  markup: string;
  title: string;
  text: string;
}

/** The bot check that a reply is, if it is one. A page that merely uses such a vendor is not. */
export function botCheckOf({ status, headers, markup, title, text }: Shown): Partial<BotCheck> | undefined {
  const isRefusal = status === 403;
  if (SURE_TITLE.test(title) && text.length < 3 * MAX_CHECK_CHARS) return {};
  if (text.length > MAX_CHECK_CHARS && !isRefusal) return undefined;
  const lines = Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n')
    .toLowerCase();
  const body = markup.slice(0, SCANNED_CHARS).toLowerCase();
  const inBody = BOT_CHECKS.find((check) => check.body?.test(body));
  const marked = inBody ?? BOT_CHECKS.find((check) => check.headers?.test(lines));
  // A check's words are often only in a script or a `noscript`. So are a form's, on a page that has more to say.
  const words = marked && text.length < 100 ? body : text.toLowerCase();
  const isSpelt = CHECK_WORDS.test(words) || (CHECK_TITLE.test(title) && (!!marked || status !== 200));
  if (!(isSpelt || DECLARED.test(lines) || (isRefusal && marked) || (status === 503 && inBody))) return undefined;
  return marked ?? BOT_CHECKS.find((check) => check.presence?.test(lines)) ?? {};
}
