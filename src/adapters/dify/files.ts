import { fieldOf } from '../spelling.js';

const TYPES = {
  image: 'jpg jpeg png gif webp svg',
  audio: 'mp3 m4a wav amr mpga',
  video: 'mp4 mov mpeg webm',
};

/** The expression for an attribute of a file, which here is a path in the workspace. */
export function attributeOf(path: string, attribute: string | undefined): string {
  const ending = `${path}.split(".").at(-1).toLowerCase()`;
  switch (attribute) {
    case undefined:
    case 'url':
      return path;
    case 'name':
      return `${path}.split("/").at(-1)`;
    case 'extension':
      return `("." + ${ending})`;
    case 'type': {
      const tests = Object.entries(TYPES).map(
        ([type, endings]) => `"${endings}".split(" ").includes(${ending}) ? "${type}" : `,
      );
      return `(${tests.join('')}"document")`;
    }
    default:
      throw new Error(`A file is a path here, so ${fieldOf('file', attribute)} is not known.`);
  }
}
