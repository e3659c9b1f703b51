import { Engine } from "../wasm/engine.js";
import { byName, shaped, type Explanation, type RawExplanation } from "./explanation.js";

/** Values by input name. One that is absent, `null`, `NaN` or `""` is blank. */
export type Patient = Readonly<Record<string, number | string | boolean | null | undefined>>;

export interface Range {
  low: number;
  high: number;
}

export interface NumberInput {
  kind: "number";
  name: string;
  label: string;
  unit: string;
  /** Where the training patients lay. */
  seen: Range;
  /** Values outside this are refused. */
  possible: Range | null;
}

export interface CategoryInput {
  kind: "category";
  name: string;
  label: string;
  levels: { name: string; label: string }[];
}

export type Input = NumberInput | CategoryInput;

export interface About {
  title: string;
  /** Such as "one random forest". */
  description: string;
  fingerprint: string;
  threshold: number;
  /** If not, the model is not calibrated, and what it gives must be called a score. */
  givesRisk: boolean;
  /** What must be said beside every result. */
  cautions: string[];
  /** The time by which it gives the risk, if its outcome is in time. */
  horizon: number | null;
  /** Round times to offer for `at`, in the same unit. Empty if there is no choice. */
  horizons: number[];
  inputs: Input[];
}

export interface Prediction {
  /** With typical values for the blanks. */
  risk: number;
  /** The range that holds the risk for 90% of the values that the blanks might take. */
  low: number;
  high: number;
  /** The 90% range from the blanks and the cohort's size together, as far as the model knows it. */
  estimate_low: number;
  estimate_high: number;
  /** Where that whole range lies, against the model's threshold. */
  verdict: "above" | "below" | "undecided";
  undecided_because: "too few inputs" | "too close to call" | "no better than guessing" | null;
  /** For a model with a competing event: the risk that it comes first. */
  competing_risk?: number;
  /** For a points score: its total. */
  points?: number;
  /** The inputs that were blank. */
  filled: string[];
  /** Remarks on values outside the training range. */
  notes: string[];
}

export interface TimeOptions {
  /** Gives the risk by this time, and not by the model's own horizon. */
  at?: number;
}

export interface ExplainOptions extends TimeOptions {
  /** By default, "probability". */
  scale?: "probability" | "log-odds";
  /** Patients to compare with. By default, the model's 25 synthetic ones. */
  background?: readonly Patient[];
  /** Estimates from this many coalitions, unless that covers them all. */
  samples?: number;
}

type Contributions = Explanation<Record<string, number>>;

/** A `Map`, a promise or an object with getters keeps its values elsewhere, and would seem all blank. */
function holdsOwnValues(patient: unknown, names: string[]): boolean {
  if (Object.prototype.toString.call(patient) !== "[object Object]") return false;
  const object = patient as object;
  const isInherited = (name: string) => name in object && !Object.hasOwn(object, name) && !(name in {});
  return !["then", ...names].some(isInherited) && !(Symbol.iterator in object);
}

/** A model file (`.rgm`), ready to answer. Its methods throw on a value that cannot be scored. */
export class Model {
  readonly about: About;
  readonly #names: string[];
  #engine: Engine | undefined;

  constructor(file: Uint8Array | ArrayBuffer) {
    if (!(ArrayBuffer.isView(file) || file instanceof ArrayBuffer)) {
      throw new TypeError("a Model is made from a file's bytes, as a Uint8Array or an ArrayBuffer");
    }
    this.#engine = new Engine(ArrayBuffer.isView(file) ? file : new Uint8Array(file));
    this.about = this.#engine.facts() as About;
    this.#names = this.about.inputs.map((input) => input.name);
  }

  predict(patient: Patient, options?: TimeOptions): Prediction {
    return this.#at(options, (engine) => engine.predict(this.#read(patient)) as Prediction);
  }

  /** Only the risk with typical values for the blanks. It is much faster where there are some. */
  risk(patient: Patient, options?: TimeOptions): number {
    return this.#at(options, (engine) => engine.risk(this.#read(patient)));
  }

  explain(patient: Patient, options?: ExplainOptions): Contributions {
    return this.explainAll([patient], options)[0] as Contributions;
  }

  /** Faster than one by one, since the background is prepared once. */
  explainAll(patients: readonly Patient[], options: ExplainOptions = {}): Contributions[] {
    const { scale = "probability", background, samples } = options;
    if (!["probability", "log-odds"].includes(scale)) {
      throw new RangeError('scale must be "probability" or "log-odds"');
    }
    const cells = (rows: readonly Patient[]) =>
      Float64Array.from(rows.flatMap((row) => [...this.#read(row)]));
    const given = background && cells(background);
    const all: unknown = this.#at(options, (engine) =>
      engine.explain(cells(patients), given, scale === "log-odds", samples),
    );
    return (all as RawExplanation[]).map((raw) =>
      shaped(raw, (values) => byName(this.#names, values)),
    );
  }

  /** Releases the model's memory now, and not when it is collected. */
  free(): void {
    this.#engine?.free();
    this.#engine = undefined;
  }

  get #open(): Engine {
    if (!this.#engine) throw new Error("this model has been freed");
    return this.#engine;
  }

  /** `Array.map` passes an index where the options go, and that has no `at`. */
  #at<T>(options: TimeOptions | undefined, work: (engine: Engine) => T): T {
    if (options?.at === undefined) return work(this.#open);
    const engine = this.#open.at(options.at);
    try {
      return work(engine);
    } finally {
      engine.free();
    }
  }

  #read(patient: Patient): Float64Array {
    if (!holdsOwnValues(patient, this.#names)) {
      throw new TypeError("a patient is an object with values by input name, such as { age: 74 }");
    }
    // Beside an absent input, an unknown name is probably its misspelling.
    const absent = this.#names.filter((name) => !Object.hasOwn(patient, name));
    const isUnknown = (name: string) => !this.#names.includes(name);
    const unknown = absent.length > 0 ? Object.keys(patient).find(isUnknown) : undefined;
    if (unknown !== undefined) {
      throw new Error(
        `the model has no input “${unknown}”; rename or remove it, or give each of these a value or null: ${absent.join(", ")}`,
      );
    }
    return this.#open.read(this.#names.map((name) => (absent.includes(name) ? null : patient[name])));
  }
}
