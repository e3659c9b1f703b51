export type { Explanation } from "./explanation.js";
export * from "./function.js";
export * from "./model.js";
