declare const Plot: typeof import("@observablehq/plot");

type Value = number | string | boolean;

// Forms

/** Text by the name of its field. */
type Fields = Record<string, string>;
/** What was typed, by the key of each row. */
type Edits = Record<string, Fields>;
type FormName = "batch" | "results" | "setup" | "options";

interface Mistake {
  message: string;
  row: string | null;
  field: string | null;
  /** The answers, if it is a question: what to type into its row, or null to forget the row. */
  choices: { label: string; set: Fields | null }[];
}

interface Row {
  key: string;
  mistakes: Mistake[];
  get: (field: string) => string;
  isTyped: (field: string) => boolean;
  set: (changes: Fields | null) => void;
}

interface InputProps {
  row: Row;
  field: string;
  label: string;
  kind?: "text" | "number" | "count" | "lines" | "tick";
  /** Each value, and what it is shown as. */
  options?: string[][];
  placeholder?: string;
  readOnly?: boolean;
}

interface Progress {
  busy: boolean;
  mistakes: Mistake[];
  note?: string;
}

interface Action extends Progress {
  run: (task: () => Promise<{ note?: string } | void>) => Promise<void>;
  clear: () => void;
}

interface Answer<Data> {
  data?: Data;
  mistake?: Mistake;
  busy: boolean;
}

/** What every view is given. */
interface Shared {
  pulse: Pulse;
  study: Overview;
  version: string | null;
  refresh: () => Promise<void>;
}

/** The set-up, for its parts. */
interface Form {
  review: Review;
  row: (key: string) => Row;
  rowsOf: (kind: string) => Described[];
  add: (kind: string, fields: Fields) => void;
  remove: (key: string) => void;
}

// What the dashboard answers

interface Pulse {
  file: string;
  place: string;
  version: string | null;
  fault: string | null;
  run: {
    command: string;
    live: boolean;
    paused: boolean;
    own: boolean;
    stopping: boolean;
    until: number | null;
    fault: string | null;
  };
}

interface Column {
  field: string;
  name: string;
  kind: "setting" | "outcome" | "formula" | "deviation" | "cost" | "note" | "step";
  levels?: string[] | null;
  conditional?: boolean;
  spare?: boolean;
}

interface Trial {
  id: number;
  label: string | null;
  fields: Fields;
  version: string;
  status: string;
  remark: string;
  best: boolean;
}

interface Page {
  columns: Column[];
  rows: Trial[];
  page: number;
  pages: number;
}

interface Result {
  id: number;
  number: number;
  values: (number | null)[];
  best: number | null;
  failed: boolean;
  feasible: boolean;
  front: boolean;
}

interface Overview {
  columns: Column[];
  objectives: { name: string; goal: "maximize" | "minimize" | "target"; value?: number }[];
  outcomes: string[];
  poolRows: number | null;
  related: number;
  steps: number | null;
  budget: [spent: number, all: number] | null;
  finished: number;
  pending: number;
  incomplete: number;
  best: Pick<Trial, "id" | "label" | "fields"> | null;
  example: Pick<Trial, "fields"> | null;
  results: Result[];
  curves: { id: number; status: string; points: [step: number, value: number][] }[];
  notes: string[];
}

interface Described {
  key: string;
  fields: Fields;
  seen: string | null;
  levels: string[];
  in_results: string | null;
  in_pool: string | null;
}

interface SheetSummary {
  rows: number;
  worksheet: string | null;
  worksheets: string[];
  headerLine: number;
  passedOver: { line: number; reason: string; cells: string[] }[];
  readings: { text: string; field: string; undo: string }[];
}

interface Review {
  version: string;
  exists: boolean;
  hasTrials: boolean;
  fromPool: boolean;
  poolFile: string | null;
  sheets: Record<"results" | "pool", SheetSummary | null>;
  rows: Described[];
  mistakes: Mistake[];
}

interface Predictions extends Record<"mean" | "sd" | "low" | "high", Record<string, number[]>> {
  success?: number[];
}

interface Validation extends Record<"measured" | "predicted" | "low" | "high", number[]> {
  r2: number | null;
  rmse: number;
  coverage: number;
}

interface Slice {
  name: string;
  list: boolean;
  log: boolean;
  at: Value;
  points: { value: Value; mean: number; low: number; high: number; score: number | null }[];
}

interface MapPoint {
  row: number;
  x: number;
  y: number;
  rank: number | null;
  state: "open" | "pending" | "tried";
  label: string | null;
  params: Record<string, Value>;
  id: number | null;
  version: string | null;
}

interface PoolMap {
  axes: string[];
  points: MapPoint[];
}
