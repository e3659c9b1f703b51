import { Plan } from "../wasm/engine.js";
import { byName, shaped, type Explanation, type RawExplanation } from "./explanation.js";

/** Gives one number for each row. */
export type Predict<Row> = (rows: Row[]) => ArrayLike<number> | Promise<ArrayLike<number>>;

/** A number for each of a row's values, under the same index or name. */
export type Shares<Row> = Row extends ArrayLike<unknown> ? number[] : Record<keyof Row, number>;

export interface FunctionOptions {
  /** The coalitions to evaluate, 4,096 by default. If that covers them all, the values are exact. */
  samples?: number;
  /** The most rows to pass in one call, 4,096 by default. */
  batchSize?: number;
}

/**
 * Explains any function's output for `row` by Kernel SHAP, against `background` rows. Rows are
 * arrays or plain objects, whose values may be of any type.
 */
export async function explainFunction<Row extends object>(
  predict: Predict<Row>,
  row: Row,
  background: readonly Row[],
  { samples, batchSize = 4096 }: FunctionOptions = {},
): Promise<Explanation<Shares<Row>>> {
  if (background.length === 0) throw new RangeError("the background needs at least one row");
  if (!Number.isInteger(batchSize) || batchSize < 1) {
    throw new RangeError("batchSize must be a whole number, at least 1");
  }
  const names = Object.keys(row);
  const own: unknown[] = Object.values(row);
  const others = background.map((other, index) => valuesOf(other, names, index));
  const isList = Array.isArray(row) || ArrayBuffer.isView(row);
  const shape = <T>(values: T[]) => (isList ? values : byName(names, values));
  const matters = own.map((value, input) => others.some((it) => !Object.is(it[input], value)));

  // The mean of `predict` over each of `count` groups of `size` rows, which are made as needed.
  const means = async (count: number, size: number, make: (index: number) => unknown[]) => {
    const sums = new Float64Array(count);
    for (let start = 0; start < count * size; start += batchSize) {
      const length = Math.min(batchSize, count * size - start);
      const rows = Array.from({ length }, (_, offset) => shape(make(start + offset)) as Row);
      checked(await predict(rows), length).forEach((output, offset) => {
        const group = Math.floor((start + offset) / size);
        sums[group] = (sums[group] as number) + output / size;
      });
    }
    return sums;
  };

  const plan = new Plan(Uint8Array.from(matters, Number), samples);
  try {
    const other = (index: number) => others[index % others.length] as unknown[];
    const [output] = await means(1, 1, () => [...own]);
    const [base] = await means(1, others.length, (index) => [...other(index)]);
    let holds: Uint8Array = new Uint8Array();
    const worth = await means(plan.count(), others.length, (index) => {
      if (index % others.length === 0) holds = plan.coalition(index / others.length);
      return other(index).map((value, input) => (holds[input] ? own[input] : value));
    });
    const raw = plan.explain(worth, base as number, output as number) as RawExplanation;
    return shaped(raw, (values) => shape(values) as Shares<Row>);
  } finally {
    plan.free();
  }
}

function valuesOf(row: object, names: string[], index: number): unknown[] {
  if (Object.keys(row).length !== names.length || !names.every((name) => name in row)) {
    throw new Error(`background row ${index} does not have the same inputs as the row to explain`);
  }
  return names.map((name) => (row as Record<string, unknown>)[name]);
}

function checked(outputs: ArrayLike<number> | undefined, length: number): number[] {
  const numbers = Array.from(outputs ?? []);
  if (numbers.length !== length || !numbers.every(Number.isFinite)) {
    throw new Error(`the function was given ${length} rows, and must return a finite number for each`);
  }
  return numbers;
}
