// What a user would write in place of a command: it opens the library, does one job and prints the result.
import { library } from './library.js';

const [config, job, args] = process.argv.slice(2);
const way = await library(config);
console.log(JSON.stringify(await way[job](...JSON.parse(args).filter((arg) => arg !== null))));
await way.close();
