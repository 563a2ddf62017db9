import type { Image } from '../journal/message.js';
import type { Run } from './run.js';

const KEPT = 'artifact:';

/** Moves the bytes of images into artifacts, so that the journal holds only references. */
export function keepImages(keeper: Pick<Run, 'keep'>, images: readonly Image[] | undefined): Image[] | undefined {
  if (!images?.length) return undefined;
  return images.map(({ url }) => ({ url: url.startsWith('data:') ? KEPT + keeper.keep(url) : url }));
}

/** Undoes `keepImages`. An image that has since been erased is left out. */
export function loadImages(run: Run, images: readonly Image[]): Promise<Image[]> {
  return run.perform(async (step) => {
    const urls = images.map(({ url }) => (url.startsWith(KEPT) ? step.artifact(url.slice(KEPT.length)) : url));
    return (await Promise.all(urls)).flatMap((url) => (url === undefined ? [] : { url }));
  });
}
