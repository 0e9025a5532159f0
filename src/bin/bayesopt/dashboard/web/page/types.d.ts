// What the server sends, and the plotting library that the page loads as a script.

declare const Plot: typeof import("@observablehq/plot");

type Value = number | string | boolean;
type Point = Record<string, Value>;

interface Parameter {
  name: string;
  type: "real" | "integer" | "ordinal" | "categorical";
  low?: number;
  high?: number;
  log?: boolean;
  values?: Value[];
}

interface Objective {
  name: string;
  goal: "minimize" | "maximize" | "target";
  value?: number;
}

interface Trial {
  id: number;
  status: "pending" | "complete" | "failed" | "stopped" | "cancelled" | "retracted";
  params: Point;
  values?: Record<string, number>;
  reason?: string;
}

/** The parts of a study that the page can change, as the study file has them. */
type Settings = Record<string, Record<string, Value> | null | undefined>;

interface Overview {
  file: string;
  parameters: Parameter[];
  objectives: Objective[];
  outcomes: string[];
  poolRows: number | null;
  settings: Settings;
  trials: Trial[];
  feasible: number[];
  best: number | null;
  front: number[];
  notes: string[];
}

interface Pulse {
  /** Changes whenever the study does; null if there is no study yet. */
  revision: string | null;
  live: boolean;
  paused: boolean;
}

interface Column {
  name: string;
  /** The least and greatest values, if all are numbers. */
  range: [number, number] | null;
  whole: boolean;
  /** The distinct values, unless there are very many. */
  levels: Value[] | null;
}

interface Upload {
  rows: number;
  columns: Column[];
}

interface Slice {
  parameter: Parameter;
  points: { value: Value; mean: number; low: number; high: number; score: number | null }[];
}

interface Quality {
  r2: number;
  rmse: number;
  coverage: number;
  measured: number[];
  predicted: number[];
  low: number[];
  high: number[];
}

interface MapPoint {
  row: number;
  x: number;
  y: number;
  /** The share of the pool that scores lower. */
  rank: number | null;
  params: Point;
  trial: number | null;
  state: "open" | "pending" | "tried";
}

interface PoolMap {
  /** The share of the variance along each component. */
  shares: [number, number];
  points: MapPoint[];
}
