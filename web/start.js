// Starts the site. It is a file of its own because the content security policy forbids inline scripts.

const { js, wasm } = document.querySelector("script[data-wasm]").dataset;
const file = (part) => document.querySelector(`meta[name="${part}"]`).dataset.file;

// These files keep their names between deployments, so the host is asked whether a cached one is current.
async function download(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`the server answered ${response.status} when asked for ${name}`);
  return response.blob();
}

// Several sites can share an origin, so the key has this one's folder.
const KEEPS_ALL = `riskglass.keeps-all ${new URL(".", location).pathname}`;
let keepsAll = false;
try {
  keepsAll = localStorage.getItem(KEEPS_ALL) !== null;
} catch {
  // Some frames allow no storage.
}

// The list of what has been loaded is the list of what to keep, so none of it may be dropped.
performance.setResourceTimingBufferSize(10_000);
addEventListener("riskglass-ready", keepOffline);
addEventListener("riskglass-keep-all", async () => {
  keepsAll = true;
  if (await keepOffline()) localStorage.setItem(KEEPS_ALL, "true");
});

let hasAllModels = false;
async function downloadAllModels() {
  const listings = JSON.parse(await (await download(file("catalogue"))).text());
  await Promise.all(listings.map(({ id }) => download(`${id}.rgm`)));
  hasAllModels = true;
}

// Once a model has opened, everything that has been loaded is kept for use offline.
async function keepOffline() {
  let isKept = false;
  try {
    if (keepsAll && !hasAllModels && document.querySelector("meta[name=catalogue]")) await downloadAllModels();
    const loaded = performance
      .getEntriesByType("resource")
      .filter(({ responseStatus }) => !(responseStatus >= 400 || responseStatus === 0))
      .map(({ name }) => name);
    const declared = [...document.querySelectorAll("link[href]")].map(({ href }) => href);
    const page = new URL(location.pathname, location).href;
    await navigator.serviceWorker.register(file("offline"));
    const { active } = await navigator.serviceWorker.ready;
    const { port1, port2 } = new MessageChannel();
    active.postMessage({ page, files: [...loaded, ...declared, new URL(file("offline"), page).href] }, [port2]);
    isKept = await new Promise((resolve) => {
      port1.addEventListener("message", ({ data }) => resolve(data));
      port1.start();
    });
  } catch {
    // Plain HTTP and some frames allow no service worker. The site still works online.
  }
  if (keepsAll) dispatchEvent(new CustomEvent("riskglass-kept-all", { detail: isKept }));
  return isKept;
}

// Studio is fetched when it is first asked for.
let studio;
addEventListener("riskglass-studio", () => (studio ??= startStudio()));

async function startStudio() {
  const notice = Object.assign(document.createElement("p"), { className: "waiting", textContent: "Loading Studio…" });
  try {
    const script = file("studio");
    const downloads = Promise.all([script.replace(/\.js$/, "_bg.wasm"), script, "studio.css"].map(download));
    // The page may not be drawn yet.
    await new Promise((resolve) => setTimeout(resolve));
    document.getElementById("studio").append(notice);
    const module_or_path = await (await downloads)[0].arrayBuffer();
    const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "studio.css" });
    await new Promise((onload) => document.head.append(Object.assign(styles, { onload, onerror: onload })));
    await (await import(`./${script}`)).default({ module_or_path });
    notice.remove();
  } catch (error) {
    notice.role = "alert";
    notice.textContent = `Studio could not start. Check the connection. (${error.message}) `;
    const onclick = () => (notice.remove(), startStudio());
    notice.append(Object.assign(document.createElement("button"), { textContent: "Try again", onclick }));
    // The page may be waiting for a model that Studio keeps.
    dispatchEvent(new CustomEvent("riskglass-model"));
  }
}

try {
  const app = await import(js);
  await app.default({ module_or_path: wasm });
} catch (error) {
  const notice = document.getElementById("loading");
  notice.role = "alert";
  notice.textContent = `riskglass could not start. Check the connection, and that the browser is from 2023 or later. (${error.message})`;
}
