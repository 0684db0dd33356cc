/** The data inside an exported page, which has no server. */
import { decodeBase64, unpackMessage } from "./binary";
import type { Columns, Matches, ViewData } from "./types";

/** One file per row, concatenated. Row i spans `starts[i]` to `starts[i + 1]`. */
interface EmbeddedFiles {
  bytes: Uint8Array<ArrayBuffer>;
  starts: Int32Array;
}

export interface EmbeddedProject {
  title: string;
  view: Omit<ViewData, "id">;
  marks: Columns;
  /** Row-major, with the same number of neighbors for each row. */
  neighbors: Int32Array;
  distances: Float32Array;
  previews: EmbeddedFiles | null;
  thumbnails: EmbeddedFiles | null;
}

let embeddedProject: EmbeddedProject | null = null;

/** Decode the data in the document. Return null on a served page. */
export function loadEmbeddedProject(): EmbeddedProject | null {
  const payload = document.getElementById("library")?.textContent;
  embeddedProject = payload ? unpackMessage<EmbeddedProject>(decodeBase64(payload)) : null;
  return embeddedProject;
}

export function getEmbeddedProject(): EmbeddedProject | null {
  return embeddedProject;
}

export function isExportedPage(): boolean {
  return embeddedProject !== null;
}

export function getEmbeddedFile(files: EmbeddedFiles, row: number): Uint8Array<ArrayBuffer> {
  return files.bytes.slice(files.starts[row], files.starts[row + 1]);
}

export function getEmbeddedNeighbors(project: EmbeddedProject, row: number): Matches {
  const rowCount = project.view.xy.length / 2;
  const neighborCount = project.neighbors.length / rowCount;
  const start = row * neighborCount;
  const end = start + neighborCount;
  return {
    rows: [...project.neighbors.subarray(start, end)],
    distances: [...project.distances.subarray(start, end)],
  };
}
