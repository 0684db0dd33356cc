/** The server's models, from the generated schema, as they are after `unpackMessage`. */
import type { Unpacked } from "./binary";
import type { components } from "./schema";

type Models = Unpacked<components["schemas"]>;

export type AudioOverview = Models["AudioOverview"];
export type BuildRequest = Models["BuildRequest"];
/** A code of -1 is a missing value. */
export type CategoricalColumn = Models["TextColumn"];
export type Column = NumericColumn | CategoricalColumn;
export type Columns = Models["LabelColumns"]["columns"];
export type ErrorCode = ErrorResponse["code"];
export type ErrorResponse = Models["ErrorResponse"];
export type EvaluateRequest = Models["EvaluateRequest"];
export type ExportRequest = Models["ExportRequest"];
export type ItemDetails = Models["ItemDetails"];
export type ItemsData = Models["ItemsData"];
export type Job = Models["JobState"];
export type LayersRequest = Models["LayersRequest"];
export type ListChange = Models["ListChange"];
export type MapScores = Models["MapScores"];
export type Matches = Models["Matches"];
export type NumericColumn = Models["NumberColumn"];
export type OptionDescription = Models["OptionDescription"];
export type PlaylistRequest = Models["PlaylistRequest"];
export type ProjectState = Models["ProjectState"];
export type Propagation = Models["Propagation"];
export type SavedList = Models["StoredList"];
export type SavedLists = Models["StoredLists"];
export type ServerConfig = Models["ServerConfig"];
export type SkippedFile = Models["SkippedItem"];
export type ViewData = Models["ViewData"];
