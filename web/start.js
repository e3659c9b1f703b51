// Starts the site. It is a file of its own because the content security policy forbids inline scripts.

const { js, wasm } = document.querySelector("script[data-wasm]").dataset;
const file = (part) => document.querySelector(`meta[name="${part}"]`).dataset.file;

// Once the model has opened, everything that it took is kept for use offline.
addEventListener("riskglass-ready", async () => {
  const loaded = performance
    .getEntriesByType("resource")
    .filter(({ responseStatus }) => !(responseStatus >= 400))
    .map(({ name }) => name);
  const declared = [...document.querySelectorAll("link[href]")].map(({ href }) => href);
  const page = new URL(location.pathname, location).href;
  try {
    await navigator.serviceWorker.register(file("offline"));
    const { active } = await navigator.serviceWorker.ready;
    active.postMessage({ page, files: [...loaded, ...declared, new URL(file("offline"), page).href] });
  } catch {
    // Plain HTTP and some frames allow no service worker. The site still works online.
  }
});

// Studio is fetched when it is first asked for. Its files keep their names between deployments,
// so the host is asked whether the cached ones are current.
let studio;
addEventListener("riskglass-studio", () => (studio ??= startStudio()));

async function startStudio() {
  const notice = Object.assign(document.createElement("p"), { className: "waiting", textContent: "Loading Studio…" });
  const download = async (name) => {
    const response = await fetch(name, { cache: "no-cache" });
    if (!response.ok) throw new Error(`the server answered ${response.status} when asked for ${name}`);
    return response.arrayBuffer();
  };
  try {
    const script = file("studio");
    const downloads = Promise.all([script.replace(/\.js$/, "_bg.wasm"), script, "studio.css"].map(download));
    // The page may not be drawn yet.
    await new Promise((resolve) => setTimeout(resolve));
    document.getElementById("studio").append(notice);
    const [module_or_path] = await downloads;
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
