import { type Dirent, lstatSync, statfsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { RecentlyUsed } from '../base/recently-used.js';

const MOST_FOLDERS = 20_000;
/** A change within one tick of a file system's clock leaves the same time, and the coarsest ticks once a second. */
const SETTLE_MS = 2000;
/** ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. A network or FUSE mount may not stamp a folder that changes. */
const STAMPING = new Set([0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994, 0x794c7630]);

/**
 * Reads folders, and remembers the entries that matter until a folder changes. It goes by the folder's change time,
 * which the kernel moves whenever an entry is made, renamed or removed, and which no program can set.
 */
export class Listings {
  readonly #known = new RecentlyUsed<{ stamp: string; entries: Dirent[] }>(MOST_FOLDERS);
  readonly #matters: (entry: Dirent) => boolean;

  constructor(matters: (entry: Dirent) => boolean) {
    this.#matters = matters;
  }

  /** The entries of a folder that matter, as they are now. */
  async of(folder: string): Promise<Dirent[]> {
    const now = Date.now();
    const { dev, ino, ctimeMs } = lstatSync(folder);
    const stamp = `${dev} ${ino} ${ctimeMs}`;
    const known = this.#known.get(folder);
    if (known?.stamp === stamp) return known.entries;

    const entries = (await readdir(folder, { withFileTypes: true })).filter(this.#matters);
    const isStampSure =
      now - ctimeMs > SETTLE_MS && process.platform === 'linux' && STAMPING.has(statfsSync(folder).type);
    if (isStampSure) this.#known.set(folder, { stamp, entries });
    return entries;
  }
}
