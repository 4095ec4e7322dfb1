// What explorer/document.py writes, and the shapes that several modules share.
// "Bins" are the unmasked bins in genome order, and a matrix is stored row after row.

interface SampleDocument {
  name: string;
  version: string;
  verdict: { status: string; reason: string };
  decisions: string[];
  cellCount: number;
  thresholds: Record<string, number>;
  genome: {
    assembly: string;
    binSize: number;
    contigs: StoredContig[];
    contig: Int32Array;
    start: Uint32Array;
    width: Uint32Array;
    masks: [contig: number, start: number, end: number, reason: string][];
  };
  tables: Record<"cells" | "clones" | "events" | "genes", Column[]>;
  groups: Group[];
  order: Int32Array;
  ploidy: Float32Array;
  palette: {
    copies: Uint8Array;
    shades: number;
    key: number[];
    balances: { name: string; colour: string }[];
    categories: string[];
  };
  counts: {
    weight: Float32Array;
    windows: Int32Array;
    cells: StoredLevels;
    clones: StoredLevels;
    closeUps: { places: [cell: number, first: number, stop: number][]; levels: Uint8Array };
  };
  calls: { cells: Int32Array; clones: Int32Array } | null;
  tree: Clade | null;
  sisters: Record<string, string>;
  alleleReads: { windows: Int32Array; cells: Uint32Array[]; clones: Uint32Array[] } | null;
}

interface StoredContig {
  name: string;
  label: string;
  start: number;
  end: number;
  bands: [name: string, start: number, end: number, darkness: number][];
}

interface StoredLevels {
  levels: Uint8Array | Uint16Array;
  steps: number;
}

type Value = string | number | boolean | null;

interface Column {
  name: string;
  kind: "text" | "number" | "flag";
  values: Value[];
}

interface Group {
  name: string;
  colour: string;
  cells: number[];
}

interface Clade {
  name: string;
  events: number;
  /** As it is drawn: the number of events, or less for a long trunk. */
  length: number;
  doubled: boolean;
  children: Clade[];
}

/** A half-open stretch of the axis on which the contigs lie end to end, in bases. */
interface Span {
  from: number;
  to: number;
}

/** The bins from `first` up to, but without, `stop`. */
type BinRange = [first: number, stop: number];

/** A value for any row and range of bins. */
interface Source {
  /** NaN if there is none. */
  value(row: number, first: number, stop: number): number;
  /** The bins that the value stands for, which are more than were asked for where it is stored coarsely. */
  extent(row: number, first: number, stop: number): BinRange;
}

/** Changes to the address. Null removes a key. */
type Changes = Record<string, string | null>;

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What lies under the pointer: lines for the tooltip, and what a click changes. */
interface Target {
  lines: string[];
  click?: Changes;
}

/** The browsers have this option, and TypeScript's library does not yet. */
interface FocusOptions {
  focusVisible?: boolean;
}

type Content = Node | string | null | false | undefined;
