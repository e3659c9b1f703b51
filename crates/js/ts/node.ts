import { readFileSync } from "node:fs";
import { initSync } from "../wasm/engine.js";

initSync({ module: readFileSync(new URL("../wasm/engine_bg.wasm", import.meta.url)) });

export * from "./api.js";
