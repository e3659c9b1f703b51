/** Shapley values. `base` and the `values` add up to `output`. */
export interface Explanation<Values> {
  /** The mean output over the background rows. */
  base: number;
  output: number;
  values: Values;
  exact: boolean;
  /** Present if the values were sampled. */
  standardErrors?: Values;
}

/** An explanation as the engine gives it, with its values in the order of the inputs. */
export interface RawExplanation {
  base: number;
  output: number;
  values: number[];
  standard_errors: number[] | null;
}

export function shaped<Values>(
  { base, output, values, standard_errors: errors }: RawExplanation,
  shape: (values: number[]) => Values,
): Explanation<Values> {
  const explanation = { base, output, values: shape(values), exact: errors === null };
  return errors === null ? explanation : { ...explanation, standardErrors: shape(errors) };
}

export function byName<T>(names: readonly string[], values: readonly T[]): Record<string, T> {
  return Object.fromEntries(names.map((name, index) => [name, values[index] as T]));
}
