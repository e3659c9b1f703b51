// Starts the site. It is a file of its own because the content security policy forbids inline scripts.

const { js, wasm } = document.querySelector("script[data-wasm]").dataset;

// Once the model has opened, everything that it took is kept for use offline.
addEventListener("riskglass-ready", async () => {
  const loaded = performance
    .getEntriesByType("resource")
    .filter(({ responseStatus }) => !(responseStatus >= 400))
    .map(({ name }) => name);
  const declared = [...document.querySelectorAll("link[href]")].map(({ href }) => href);
  const page = new URL(location.pathname, location).href;
  try {
    await navigator.serviceWorker.register("offline.js");
    const { active } = await navigator.serviceWorker.ready;
    active.postMessage({ page, files: [...loaded, ...declared] });
  } catch {
    // Plain HTTP and some frames allow no service worker. The site still works online.
  }
});

try {
  const app = await import(js);
  await app.default({ module_or_path: wasm });
} catch (error) {
  const notice = document.getElementById("loading");
  notice.role = "alert";
  notice.textContent = `riskglass could not start. Check the connection, and that the browser is from 2023 or later. (${error.message})`;
}
