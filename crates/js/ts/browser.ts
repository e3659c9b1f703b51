import { WASM } from "../wasm/inline.js";
import { initSync } from "../wasm/engine.js";

// Awaiting a download here would lose a worker's first message, and some bundlers refuse it.
initSync({ module: Uint8Array.from(atob(WASM), (letter) => letter.charCodeAt(0)) });

export * from "./api.js";
