/** Names the regions of the map from their items' labels, folders, tags and file names. */
import type { Column } from "../api/types";
import { getCell, isCategorical } from "../state/columns";
import type { ItemTable } from "../state/itemTable";
import { clusterRows } from "./kmeans";

export interface Region {
  name: string;
  x: number;
  y: number;
  /** 0 for the few large regions, and higher for finer ones. */
  level: number;
}

type TermCounts = Map<string, number>;

const MAX_SAMPLE_SIZE = 5000;
const CLUSTER_COUNT_BY_LEVEL = [14, 56, 200];
const NAMING_COLUMNS = ["predicted", "label", "folder", "artist", "album", "genre"];
const MIN_TERM_COUNT = 4;
const MIN_MEAN_CLUSTER_SIZE = 2 * MIN_TERM_COUNT;
const MIN_TERM_SCORE = 0.1;
/** Distinguishes a word of a file name from the same text in a column. */
const FILE_WORD_PREFIX = " ";

/** Cluster a sample of the positions `xy` at each level, and name the clusters that have a term. */
export function computeRegions(
  xy: Float32Array,
  itemTable: ItemTable,
  columns: Map<string, Column>,
): Region[] {
  const rows = sampleRows(xy, itemTable.count);
  const termsByRow = new Map(rows.map((row) => [row, extractTerms(row, itemTable, columns)]));
  const overallCounts = countTerms(rows, termsByRow);
  const getOverallFraction = (term: string) => (overallCounts.get(term) ?? 0) / rows.length;
  const maxClusterCount = Math.floor(rows.length / MIN_MEAN_CLUSTER_SIZE);

  const regions: Region[] = [];
  for (const [level, clusterCount] of CLUSTER_COUNT_BY_LEVEL.entries()) {
    for (const cluster of clusterRows(xy, rows, Math.min(clusterCount, maxClusterCount))) {
      const termCounts = countTerms(cluster, termsByRow);
      const name = selectBestTerm(termCounts, cluster.length, getOverallFraction, level);
      if (!name) continue;
      const x = computeMedian(cluster.map((row) => xy[2 * row]));
      const y = computeMedian(cluster.map((row) => xy[2 * row + 1]));
      regions.push({ name, x, y, level });
    }
  }
  return regions;
}

function sampleRows(xy: Float32Array, rowCount: number): number[] {
  const positionedRows: number[] = [];
  for (let row = 0; row < rowCount; row++) {
    if (!Number.isNaN(xy[2 * row])) positionedRows.push(row);
  }
  const stride = Math.ceil(positionedRows.length / MAX_SAMPLE_SIZE);
  return positionedRows.filter((_, index) => index % stride === 0);
}

function extractTerms(row: number, itemTable: ItemTable, columns: Map<string, Column>) {
  const columnTerms = NAMING_COLUMNS.flatMap((name) => {
    const column = columns.get(name);
    return column && isCategorical(column) ? [String(getCell(column, row))] : [];
  });
  const fileWords = itemTable.isAudio ? splitFileName(itemTable.getFileName(row)) : [];
  const terms = [...columnTerms, ...fileWords.map((word) => FILE_WORD_PREFIX + word)];
  return new Set(terms.filter(Boolean).map((term) => term.replaceAll("_", " ").toLowerCase()));
}

/** Return the words of at least three letters in a file's stem, splitting camel case. */
function splitFileName(path: string): string[] {
  // A decomposed accent is not a letter, and would split its word.
  const stem = path.replace(/^.*\/|\.\w+$/g, "").normalize("NFC");
  return stem.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/\p{L}{3,}/gu) ?? [];
}

function countTerms(rows: number[], termsByRow: Map<number, Set<string>>): TermCounts {
  const counts: TermCounts = new Map();
  for (const row of rows) {
    for (const term of termsByRow.get(row) ?? []) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}

/** Return the term that is most frequent in the cluster and rare overall, or "" if none is. */
function selectBestTerm(
  termCounts: TermCounts,
  clusterSize: number,
  getOverallFraction: (term: string) => number,
  level: number,
): string {
  let bestTerm = "";
  let bestScore = MIN_TERM_SCORE;
  for (const [term, count] of termCounts) {
    const fraction = count / clusterSize;
    if (fraction <= 0.5 || count < MIN_TERM_COUNT) continue;
    // Labels and folders name the large regions, and file names distinguish the finer ones.
    const weight = term.startsWith(FILE_WORD_PREFIX) ? 0.3 + 0.35 * level : 1;
    const inverseFrequency = Math.min(-Math.log(getOverallFraction(term)), 2 + level);
    const score = weight * fraction ** 2 * inverseFrequency;
    if (score > bestScore) {
      bestTerm = term;
      bestScore = score;
    }
  }
  return bestTerm.trim();
}

function computeMedian(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
