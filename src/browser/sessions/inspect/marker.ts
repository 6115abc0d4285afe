import { perTab, type CommandTab } from '../command-tab.ts';

/** The label in the corner of a marked tab. It is shown again in each new document. */
class Marker {
  private note: string | undefined;
  private heading = 'surf';

  constructor(private readonly tab: CommandTab) {
    tab.page.on('domcontentloaded', () => this.renew());
  }

  show(note = this.note ?? ''): Promise<void> {
    this.note = note;
    return this.tab.script(this.tab.page.mainFrame(), 'showMarker', `${this.heading}\n${note}`.trim());
  }

  /** Shows the running command's name, but not its arguments, which can be secret. */
  tell(command: string): void {
    this.heading = `surf · ${command}`;
    this.renew();
  }

  hide(): Promise<void> {
    this.note = undefined;
    return this.tab.script(this.tab.page.mainFrame(), 'removeOverlays');
  }

  private renew(): void {
    if (this.note !== undefined) this.show().catch(() => {});
  }
}

export const markerOf = perTab((tab) => new Marker(tab));
