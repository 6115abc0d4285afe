import { SurfError } from '../../../base/errors.ts';
import { writeAtomically } from '../../../base/files.ts';
import { readValidated } from '../../../base/json-file.ts';
import { bridgeAddress, type BridgeAddress } from '../../../contract/tabs/cursor.ts';
import { cursorFiles } from '../../../home/cursor.ts';
import type { Paths } from '../../../home/paths.ts';
import type { LinkTimes } from '../link.ts';
import { Bridge } from './bridge.ts';
import { CursorLink } from './link.ts';
import { ViewLocks } from './locks.ts';

/** Cursor's built-in browser, at the bridge's address that the home has stored. */
export class CursorBrowser {
  readonly locks: ViewLocks;
  private readonly files: ReturnType<typeof cursorFiles>;
  private link: CursorLink | undefined;

  constructor(
    paths: Paths,
    private readonly times: LinkTimes,
  ) {
    this.files = cursorFiles(paths);
    this.locks = new ViewLocks(this.files.locks, async () => this.bridge ?? this.connect());
  }

  /** The open link's bridge. Each Cursor window has its own, and the port file names only the newest. */
  get bridge(): Bridge | undefined {
    return this.link?.cdp.ended.aborted ? undefined : this.link?.bridge;
  }

  async open(): Promise<CursorLink> {
    return (this.link = new CursorLink(await this.connect(), this.locks, this.times));
  }

  async storeAddress(address: BridgeAddress): Promise<void> {
    await writeAtomically(this.files.address, JSON.stringify(address), 0o600);
  }

  private async connect(): Promise<Bridge> {
    const address = readValidated(this.files.address, bridgeAddress);
    if (!address) throw new SurfError('browser_unreachable', `${this.files.address} has been removed.`);
    return Bridge.connect(address, this.times.callMs);
  }
}
