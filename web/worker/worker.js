// Starts the worker. A failed start is reported as an error, which the page can hear.
importScripts("riskglass-worker.js");
wasm_bindgen({ module_or_path: "riskglass-worker_bg.wasm" }).catch(reportError);
