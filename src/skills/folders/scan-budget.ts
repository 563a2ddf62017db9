const BURST_MS = 250;
const SHARE = 0.02;

/**
 * Looking at the folders before each task is what makes an edit certain to be seen, on any file system.
 * So that this cannot slow a busy runtime, over time it may take only a small share of the clock.
 */
export class ScanBudget {
  #leftMs = BURST_MS;
  #at = performance.now();

  /** Does the work, unless too much has been done of late. */
  spend(work: () => void, regardless: boolean): void {
    const start = performance.now();
    this.#leftMs = Math.min(BURST_MS, this.#leftMs + (start - this.#at) * SHARE);
    this.#at = start;
    if (this.#leftMs <= 0 && !regardless) return;
    work();
    if (!regardless) this.#leftMs -= performance.now() - start;
  }
}
