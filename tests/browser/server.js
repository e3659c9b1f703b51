// A plain static host on loopback, with no special headers.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DIST = join(ROOT, "dist");
export const MODEL = "support2.rgm";

// The site is served from a folder, as it is on most hosts.
const FOLDER = "/clinic/calculator/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

// `files` maps a name to the bytes to serve in its place, or to null for none. `encodings` says how
// any of those bytes are compressed.
// `requests` records all that reaches the server. With `only`, the site has that one model.
export async function serve(folder = DIST, only = undefined) {
  const [files, encodings] = [new Map(), new Map()];
  if (only) {
    const page = await readFile(join(folder, "index.html"), "utf8");
    files.set("index.html", Buffer.from(page.replace(/<meta name="catalogue".*?>/, "").replace("icu.rgm", only)));
  }
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.startsWith(FOLDER) && (path.slice(FOLDER.length) || "index.html");
    const stored = () => name && readFile(join(folder, name)).catch(() => null);
    const bytes = files.has(name) ? files.get(name) : await stored();
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body, name, bytes });
    response.writeHead(bytes ? 200 : 404, {
      "content-type": TYPES[extname(name || "")] ?? "application/octet-stream",
      ...(encodings.has(name) && { "content-encoding": encodings.get(name) }),
    });
    response.end(bytes || "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}${FOLDER}`, files, encodings, requests, close };
}
