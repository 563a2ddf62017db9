import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { followLinks } from './paths.js';
import { FileView, type Folders, type Visitor } from './view.js';

/** An id that is a safe folder name as it stands, also where case is ignored or `con` names a device. */
const PLAIN_ID = /^(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,63}$/;

/** The file rules of one runtime: whose workspace is where, and what each caller may read and change. */
export class Files {
  readonly folders: Folders;

  constructor(folders: Folders) {
    this.folders = folders;
  }

  /** The absolute path of a user's workspace, which is made when first written to. No two users share one. */
  workspaceOf(user: string): string {
    return user === 'local' ? this.folders.workspace : join(this.folders.workspaces, folderName(user));
  }

  /** The files as one caller may see them. It reads where links lead now, so take a new one for each call. */
  viewOf(caller: Visitor): FileView {
    return new FileView(this.folders, caller);
  }

  /** What a sandbox must not see even if it lies among the system's folders, as a project in /usr/src does. */
  privateFolders(): string[] {
    const { data, workspace, workspaces, config } = this.folders;
    const project = dirname(config ?? data);
    return [data, workspace, workspaces, project, homedir()].map((path) => followLinks(path));
  }
}

/** Stored workspaces are found by this name, so it must never change. */
function folderName(user: string): string {
  if (PLAIN_ID.test(user)) return user;
  const readable = user.slice(0, 32).replace(/[^A-Za-z0-9]+/g, '_');
  // UTF-8 would give every lone surrogate the same bytes.
  const digest = createHash('sha256').update(user, 'utf16le').digest('hex');
  return `${readable.toLowerCase()}+${digest.slice(0, 32)}`;
}
