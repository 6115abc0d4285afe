// The words that interfaces and people use for the same thing. They are English, but for a few of the commonest controls.

const list = (text: string): string[] => text.split(/,\s*/);

/** Each entry is phrases that mean the same on a control. A phrase may be in several. */
export const SYNONYMS: string[][] = [
  'log in, login, sign in, signin, log on, anmelden, connexion, iniciar sesión, entrar, войти, ログイン, 登录, 로그인',
  'log out, logout, sign out, signout, log off, abmelden, déconnexion, cerrar sesión, sair, выйти, ログアウト',
  'sign up, signup, register, create account, create an account, new account, join, registrieren, registrarse',
  'search, find, look up, looking for, magnifier, magnifying glass, suche, suchen, rechercher, buscar, поиск, 検索, 搜索, 검색',
  'settings, preferences, options, configure, configuration, manage, gear, cog, einstellungen, настройки, 設定, 设置',
  'close, dismiss, hide, exit, no thanks, schließen, fermer, cerrar, закрыть, 閉じる, 关闭',
  'submit, go, suggest',
  'submit, send, post, publish, senden, envoyer, enviar, отправить, 送信, 发送',
  'delete, remove, trash, bin, discard, erase, löschen, supprimer, eliminar, удалить, 削除, 删除',
  'save, apply, speichern, enregistrer, guardar, сохранить, 保存',
  'accept, agree, allow, consent, ok, okay, got it, confirm',
  'reject, decline, deny, refuse, no thanks',
  'cancel, abort, stop',
  'menu, hamburger, burger, navigation, nav',
  'more, overflow, ellipsis, three dots, kebab',
  'edit, modify, change, rename, pencil',
  'change, switch, choose, select, pick',
  'add, new, create, plus, compose',
  'upload, attach, attachment, add file, paperclip',
  'download, export, save',
  'copy, clipboard',
  'retry, regenerate, try again, rewrite, redo, rerun',
  'refresh, reload',
  'reset, clear, close',
  'next, forward, continue, newer',
  'previous, prev, back, older, earlier',
  'before, pre',
  'after, post',
  'arrow, chevron, caret, expand, submenu',
  'increase, bigger, larger, enlarge, zoom in',
  'decrease, smaller, shrink, zoom out',
  'text size, font size, font',
  'author, writer, byline',
  'article, story, post',
  'bug, issue, problem, error, mistake, correction',
  'confirm, repeat, retype, again',
  'schedule, calendar, timetable, program guide, events',
  'obituaries, death notices',
  'e-paper, epaper, e-edition, digital edition, replica edition',
  'donate, donation, contribute, support us',
  'shop, store, merchandise',
  'address, location, directions, map, maps',
  'weather, temperature, forecast',
  'video, watch, clip',
  'popular, trending, most read, top stories',
  'latest, recent, newest',
  'team, staff, masthead, people',
  'tag, topic, category',
  'app, application, app store, google play',
  'run, execute, start, play',
  'expand, show, reveal, unfold',
  'collapse, hide, fold, minimize',
  'home, homepage, home page, front page, main page, logo',
  'profile, account, user, avatar',
  'cart, basket, bag, shopping cart',
  'buy, purchase, order, checkout, check out, pay',
  'book, reserve, reservation',
  'price, pricing, plans, cost',
  'help, support, faq, frequently asked questions',
  'docs, documentation, manual, guide, tutorial, how to, how tos',
  'contact, get in touch, reach',
  'about, who we are',
  'jobs, careers, work with us, hiring, vacancies, employment',
  'terms, terms of service, terms of use, terms and conditions, terms conditions, tos, user agreement',
  'privacy, privacy policy, data protection',
  'advertise, advertising, ads',
  'subscribe, sign up, sign me up',
  'newsletter, mailing list',
  'rss, feed',
  'email, e-mail, mail, mailto, email address',
  'phone, telephone, tel, call, phone number',
  'zip, zip code, postal code, postcode',
  'username, user name, login',
  'first name, given name, forename',
  'last name, surname, family name',
  'website, url, web address',
  'forgot, forget, forgotten, lost, reset, recover',
  'remember me, stay signed in, keep me signed in, keep me logged in',
  'message, prompt, chat, ask, query, question, composer',
  'answer, response, reply, respond',
  'comment, discussion, bubble',
  'like, thumbs up, upvote, good, helpful, positive',
  'dislike, thumbs down, downvote, bad, not helpful, negative',
  'bookmark, favorite, favourite, star, read later',
  'notifications, notify, alerts, bell',
  'microphone, mic, dictate, dictation, record, voice',
  'read aloud, listen, speak, text to speech',
  'photo, picture, image, screenshot',
  'twitter, tweet',
  'iphone, ios',
  'theme, mode, appearance',
  'quantity, qty, amount',
  'sort, order by',
].map(list);

/** A language's name in English and in itself, as a site's switch of languages shows it. */
export const LANGUAGE_NAMES: string[][] = list(
  'ar, de, en, es, fr, hi, id, it, ja, ko, nl, pl, pt, ru, sv, tr, uk, vi, zh',
).map((code) => ['en', code].map((locale) => new Intl.DisplayNames(locale, { type: 'language' }).of(code)!));

/** What a control is, by the form of its name or of the text beside it. */
export const IMPLIED_BY_NAME: [RegExp, string][] = [
  [/^@\w/, 'handle twitter'],
  [/[$€£¥]\s?\d|\d\s?€/, 'price'],
  [/\d\s?°/, 'temperature'],
  [/^\d+$/, 'count number'],
  [/\S@\w+\.\w/, 'email'],
];

/** The words for where a control is. Beside another word they mean a place, and not a name. */
export const PLACE_WORDS = list(
  'header, top, footer, bottom, sidebar, side, nav, navbar, nav bar, top bar, menu bar, navigation, navigation bar, dialog, modal, popup',
);

/** Words that turn a control into its opposite, or make it dangerous. A query must say them to mean it for sure. */
export const WARNING_WORDS = list(
  "not, no, don't, never, delete, remove, cancel, discard, disable, deactivate, reject, decline, reset, clear, stop, undo",
);

export interface Kind {
  words: string[];
  /** The roles that the words mean, and those that people also call so. */
  roles: string[];
  alsoRoles: string[];
}

const kind = (words: string, roles: string, alsoRoles: string): Kind => ({
  words: list(words),
  roles: list(roles),
  alsoRoles: list(alsoRoles),
});

/** The words for a kind of control. */
export const KINDS: Kind[] = [
  kind(
    'check box, tick box, checkbox, radio, radio button',
    'checkbox, radio, switch, menuitemcheckbox, menuitemradio',
    'generic',
  ),
  kind(
    'field, input, textbox, text box, text area, textarea, editor, feld, champ, campo, поле, 欄, 框',
    'textbox, searchbox, spinbutton, combobox',
    'listbox',
  ),
  kind('box, bar', 'textbox, searchbox, spinbutton, combobox', 'checkbox, listbox'),
  kind('dropdown, drop down, drop-down, combobox', 'combobox, listbox', 'button, generic'),
  kind('picker, selector, switcher, chooser', 'combobox, listbox, button', 'generic, link, textbox'),
  kind('toggle', 'switch, checkbox, button', 'generic, link'),
  kind('slider', 'slider', 'generic'),
  kind('tab', 'tab', 'link, button, generic'),
  kind(
    'button, knopf, bouton, botón, botão, кнопка, ボタン, 按钮, 버튼',
    'button',
    'link, generic, menuitem, tab, switch',
  ),
  kind(
    'link, article, story, headline, artikel, lien, enlace, ссылка, статья, リンク, 链接, 링크',
    'link',
    'button, generic, menuitem, tab, treeitem',
  ),
];

/** Words that count for a control that has them, and not against one that lacks them. */
export const OPTIONAL_WORDS = list(
  'open, go, click, press, tap, view, see, show, read, get, take, use, visit, navigate, scroll, switch, toggle, turn, ' +
    'choose, select, pick, run, start, type, enter, write, put, want, need, let, lead, say, labelled, labeled, called, ' +
    'named, page, site, section, category, control, icon, item, option, element, entry, list, listing, main, ' +
    'version, channel, profile, banner, form, row, card, thing, here, all, about, make, give, panel, related, under, company, website, ' +
    'news, post, more, area, coverage, me, my, our, us, their, them, his, ' +
    'her, this, current, other, where, how, can, up, out, in, on, off, back, via, text, address, menu',
);

/** Words that say nothing of a control. */
export const FILLER_WORDS = list(
  'the, a, an, of, to, for, at, by, with, from, and, or, that, which, is, are, was, were, be, it, its, i, you, your, as, ' +
    'so, if, into, please, der, die, das, den, dem, zum, zur, für, über, le, la, les, du, de, des, pour, el, los, las, ' +
    'del, para, o, os, da, do, no, na, em, для, на, в, и, к, о, の, を, に, は, 的',
);

export const ORDINALS = new Map<string, number>([
  ...['first', 'second', 'third', 'fourth', 'fifth'].map((word, index): [string, number] => [word, index]),
  ...['1st', '2nd', '3rd', '4th', '5th'].map((word, index): [string, number] => [word, index]),
  ...['last', 'latest', 'final'].map((word): [string, number] => [word, -1]),
]);

/** What people call the parts of a page. */
export const LANDMARK_WORDS: Record<string, string> = {
  main: 'article story post',
  banner: 'header top bar',
  contentinfo: 'footer bottom',
  complementary: 'sidebar side',
  navigation: 'navigation bar nav bar navbar menu bar',
  dialog: 'dialog modal popup',
  alertdialog: 'dialog modal popup',
};

/** The words after which a query speaks of what is around its control. */
export const BESIDE = /\b(?:next to|beside|near|under|below|above|alongside)\b/i;

/** A query that starts with a verb and its object, as "clear the search box" does. */
export const VERB_AND_OBJECT = /^\s*(?:[a-z-]+ ){1,2}?(?:the|this|these|my|an?) /i;
/** In such a query, these mean the page's main content. */
export const CONTENT_WORDS = list('article, story, post');
