import type { CategoricalColumn, ItemsData, NumericColumn } from "../api/types";
import { foldText } from "../text";

function roundToMilliseconds(seconds: number): number {
  return Number(seconds.toFixed(3));
}

/** The items of a map, by row. An item is a file, a slice of a file, or a row of a table. */
export class ItemTable {
  private readonly fileNames: string[];
  private foldedFileNames?: string[];

  constructor(readonly data: ItemsData) {
    this.fileNames = data.sliced
      ? this.fileColumn.names
      : new TextDecoder().decode(data.names).split("\0");
  }

  get count(): number {
    return this.data.count;
  }

  get isAudio(): boolean {
    return this.data.audio;
  }

  /** The file names without case or diacritics, indexed by `getFileIndex`. */
  get searchableNames(): string[] {
    this.foldedFileNames ??= this.fileNames.map(foldText);
    return this.foldedFileNames;
  }

  private get fileColumn() {
    return this.data.columns.file as CategoricalColumn;
  }

  /** Return the index of a row's file. The slices of one file share it. */
  getFileIndex(row: number): number {
    return this.data.sliced ? this.fileColumn.codes[row] : row;
  }

  getFileName(row: number): string {
    return this.fileNames[this.getFileIndex(row)];
  }

  /** Return the item's full name, such as "drums/loop.wav#t=0.5,1.25" for a slice. */
  getName(row: number): string {
    if (!this.data.sliced) return this.fileNames[row];
    const start = (this.data.columns.start as NumericColumn).values[row];
    const end = start + this.getDuration(row);
    return `${this.getFileName(row)}#t=${roundToMilliseconds(start)},${roundToMilliseconds(end)}`;
  }

  getBaseName(row: number): string {
    return this.getName(row).slice(this.findLastSeparator(row) + 1);
  }

  getDirectory(row: number): string {
    return this.getFileName(row).slice(0, Math.max(0, this.findLastSeparator(row)));
  }

  /** Return the duration in seconds, or NaN for a row of a table. */
  getDuration(row: number): number {
    return this.isAudio ? (this.data.columns.seconds as NumericColumn).values[row] : Number.NaN;
  }

  /** Return the rows of `names`, in that order. Unknown names are omitted. */
  findRows(names: string[]): number[] {
    if (!names.length) return [];
    const rowsByName = new Map(names.map((name) => [name, -1]));
    for (let row = 0; row < this.count; row++) {
      const name = this.getName(row);
      if (rowsByName.has(name)) rowsByName.set(name, row);
    }
    return names.map((name) => rowsByName.get(name) ?? -1).filter((row) => row >= 0);
  }

  /** The id of a table's row is not a path, even if it contains a slash. */
  private findLastSeparator(row: number): number {
    return this.isAudio ? this.getFileName(row).lastIndexOf("/") : -1;
  }
}
