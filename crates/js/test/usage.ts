// Compiled, and not run, against the installed package's types.

import { Model, explainFunction } from "riskglass";

const model = new Model(new Uint8Array());
const verdict: "above" | "below" | "undecided" = model.predict({ age: 70, ward: null }).verdict;
const share: number | undefined = model.explain({}, { scale: "log-odds" }).values["age"];
// @ts-expect-error There is no such scale.
model.explain({}, { scale: "odds" });

const row = { age: 70, ward: "ICU" };
const named = await explainFunction((rows) => rows.map(({ age }) => age), row, [row]);
const listed = await explainFunction(async (rows) => rows.map(Number), [1], [[0]]);
const values: number[] = [named.values.ward, ...listed.values];
// @ts-expect-error The row has no such input.
values.push(named.values.height);

export { share, values, verdict };
