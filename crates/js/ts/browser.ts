import init from "../wasm/engine.js";

await init();

export * from "./api.js";
