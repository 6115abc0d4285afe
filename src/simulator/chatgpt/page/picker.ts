import type { Conditions } from '../../conditions.ts';
import { offerOf, RESET_NOTE, tierLabels, type Selected, type Tier } from '../../model-offers.ts';
import { escape } from '../../page/html.ts';
import { workSlider } from './modes.ts';

const PRO = 4;

/** The model picker. Like a Radix menu, it lies outside the form, opens on the press and closes on Escape. */
export class Picker {
  selected: Selected;
  private readonly generation: NonNullable<Conditions['picker']>;
  private readonly portal = document.body.appendChild(document.createElement('div'));
  private trigger: Element | undefined;
  private view: 'closed' | 'simple' | 'advanced' = 'closed';
  private submenu: 'models' | 'tiers' | null = null;
  /** The slider can rest on a stop that is used up, without choosing it. */
  private thumb: Tier;
  private choices = 0;

  constructor(
    private readonly before: HTMLElement,
    private readonly conditions: Conditions,
  ) {
    this.generation = conditions.picker ?? (conditions.skin === 'shell' ? 'P6' : 'P5');
    this.selected = conditions.selected;
    this.thumb = this.selected.tier;
    if (conditions.pickerFault === 'absent') return;
    if (conditions.pickerMs > 0) setTimeout(() => this.draw(), conditions.pickerMs);
    else this.draw();

    this.portal.style.cssText = 'position: fixed; right: 16px; bottom: 16px; background: #eee';
    this.portal.addEventListener('click', ({ target }) => this.press((target as Element).closest('[data-act]')));
    this.portal.addEventListener('pointermove', ({ target }) => {
      if ((target as Element).closest('[data-disabled]') && !this.portal.querySelector('[role="tooltip"]'))
        this.portal.insertAdjacentHTML('beforeend', `<div role="tooltip">${RESET_NOTE}</div>`);
    });
    this.portal.addEventListener('keydown', ({ key, target }) => {
      if (key === 'Escape') this.show('closed');
      if (/^Arrow(Left|Right)$/.test(key) && (target as Element).matches('[aria-label="Power"]'))
        this.slide(key === 'ArrowRight' ? 1 : -1);
    });
  }

  private get tiers(): Tier[] {
    return offerOf(this.conditions, this.selected).tiers;
  }

  private show(view: Picker['view'], submenu: Picker['submenu'] = null): void {
    [this.view, this.submenu, this.thumb] = [view, submenu, this.selected.tier];
    queueMicrotask(() => this.draw());
  }

  private choose(selected: Selected): void {
    const { tiers } = offerOf(this.conditions, selected);
    const tier = tiers.includes(selected.tier) ? selected.tier : tiers.at(-1)!;
    if (this.conditions.pickerFault === 'deaf' || tier === this.conditions.usedUp) return;
    this.selected = { ...selected, tier };
    const body = JSON.stringify({ ...this.selected, at: Date.now() + this.choices++ / 1000 });
    void fetch('/backend-api/settings/last_used_model_config', { method: 'POST', body, keepalive: true });
  }

  private press(row: HTMLElement | null): void {
    if (!row || row.closest('[inert], [data-disabled]')) return;
    const { act, value } = row.dataset;
    if (act === 'view') return this.show(this.view === 'simple' ? 'advanced' : 'simple');
    if (act === 'submenu') return this.show(this.view, value as Picker['submenu']);
    this.choose({ ...this.selected, ...(act === 'model' ? { model: value! } : { tier: Number(value) as Tier }) });
    this.show('closed');
  }

  private slide(by: number): void {
    if (this.conditions.pickerFault === 'deaf') return;
    queueMicrotask(() => this.draw());
    if (workSlider.isShown()) return workSlider.slide(by);
    this.thumb = this.tiers[this.tiers.indexOf(this.thumb) + by] ?? this.thumb;
    this.choose({ ...this.selected, tier: this.thumb });
  }

  private say(text: string): string {
    return this.conditions.pickerFault === 'blank' ? '' : escape(text);
  }

  private tierLabel(tier: Tier): string {
    return this.say(tierLabels[this.conditions.locale][tier]!);
  }

  private draw(): void {
    const { generation, selected } = this;
    const showsVersion = selected.tier === PRO && generation >= 'P5';
    const version = showsVersion ? `<span>${this.say(offerOf(this.conditions, selected).version)}</span>` : '';
    const hooks =
      this.conditions.skin === 'shell'
        ? 'data-codex-intelligence-trigger="true" data-composer-navigation-target="reasoning" aria-label="Select ChatGPT model" data-selected-reasoning-effort="medium"><span class="sr-only">Thinking effort</span'
        : 'class="__composer-pill"';
    this.trigger?.remove();
    this.before.insertAdjacentHTML(
      'beforebegin',
      `<button type="button" aria-haspopup="menu" aria-expanded="${this.view !== 'closed'}" ${hooks}>${version}<span>${this.tierLabel(selected.tier)}</span></button>`,
    );
    this.trigger = this.before.previousElementSibling!;
    this.trigger.addEventListener('pointerdown', () => this.show(this.view === 'closed' ? 'simple' : 'closed'));
    const submenu = this.submenu && (this.submenu === 'models' ? this.modelRows() : this.tierRows());
    const menus = this.view === 'closed' ? [] : [this.menu(), submenu].filter(Boolean);
    this.portal.innerHTML = menus.map((rows) => `<div role="menu">${rows}</div>`).join('');
  }

  private menu(): string {
    if (workSlider.isShown()) return workSlider.markup();
    const isSimple = this.view === 'simple';
    const opener = (value: string, text: string): string =>
      `<div role="menuitem" aria-haspopup="menu" aria-expanded="${this.submenu === value}" data-act="submenu" data-value="${value}">${text}</div>`;
    const toggle = (attributes: string, text: string): string =>
      `<div role="menuitem" data-act="view" ${attributes}>${text}</div>`;
    const model = this.say(this.selected.model);
    switch (this.generation) {
      case 'P3':
        return `<div data-testid="composer-intelligence-picker-content"><div>Intelligence</div>${this.tierRows()}${opener('models', model)}</div>`;
      case 'P4':
        return isSimple
          ? `<div data-testid="composer-model-picker-slider-simple-view">${this.slider('')}</div>${toggle('', this.conditions.locale === 'de' ? 'Erweitert' : 'Advanced')}`
          : `<div data-testid="composer-model-picker-slider-advanced-view">${opener('models', `<span>Model</span><span>${model}</span>`)}${opener('tiers', `<span>Effort</span><span>${this.tierLabel(this.selected.tier)}</span>`)}</div>`;
      case 'P5':
        return `<div data-model-selection-view="true"><div data-active="${isSimple}" ${isSimple ? '' : 'hidden'}>${this.slider('data-model-reasoning-effort-slider')}</div>
          ${toggle('', 'Advanced')}<div data-active="${!isSimple}" ${isSimple ? 'hidden' : ''}>${this.modelRows()}</div></div>`;
      default:
        return `<div data-model-picker-view="${this.view}">${toggle('data-model-picker-view-toggle="true" aria-label="Select model"', '&gt;')}
          <div ${isSimple ? '' : 'inert'}>${this.slider('data-model-picker-power-slider')}</div><div ${isSimple ? 'inert' : ''}>${this.modelRows()}</div></div>`;
    }
  }

  private lock(tier: Tier): string {
    return tier === this.conditions.usedUp ? 'aria-disabled="true" data-disabled' : '';
  }

  private slider(hook: string): string {
    const [stop, stops] = [this.tiers.indexOf(this.thumb), this.tiers.length];
    return `<div role="menuitem" tabindex="-1" aria-label="Power" aria-describedby="power-stop" style="min-height: 24px" ${this.lock(this.thumb)}><div ${hook}>
      <span role="slider" aria-hidden="true" aria-valuemin="0" aria-valuemax="${stops - 1}" aria-valuenow="${stop}"></span></div></div>
      <span id="power-stop" hidden>${this.tierLabel(this.thumb)}, ${stop + 1} of ${stops}.</span>`;
  }

  private tierRows(): string {
    const row = (tier: Tier): string =>
      `<div role="menuitemradio" aria-checked="${tier === this.selected.tier}" data-act="tier" data-value="${tier}" ${this.lock(tier)}>${this.tierLabel(tier)}</div>`;
    return this.tiers.map(row).join('');
  }

  private modelRows(): string {
    const rows = this.conditions.offers.map(
      ({ label, subtitle = '' }) =>
        `<div role="menuitemradio" aria-checked="${label === this.selected.model}" data-act="model" data-value="${escape(label)}"><div>${this.say(label)}</div><div>${this.say(subtitle)}</div></div>`,
    );
    return rows.join('');
  }
}
