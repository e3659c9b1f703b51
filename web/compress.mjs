// Trunk runs this after a build. It writes a Brotli copy beside each program and style sheet, for the
// servers that can send one in its place.

import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";

// The best quality takes too long for larger files, which are Studio's.
const MAX_BYTES_AT_BEST_QUALITY = 1_500_000;

async function compress(path) {
  const bytes = await readFile(path);
  const params = { [constants.BROTLI_PARAM_QUALITY]: bytes.length > MAX_BYTES_AT_BEST_QUALITY ? 9 : 11 };
  await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, { params }));
}

const folder = process.env.TRUNK_STAGING_DIR;
const names = (await readdir(folder)).filter((name) => /\.(wasm|js|css)$/.test(name));
await Promise.all(names.map((name) => compress(join(folder, name))));
