import { useSignal } from "@preact/signals";
import * as api from "../../api/endpoints";
import type { EvaluateRequest } from "../../api/types";
import { showNeighborLines } from "../../map/overlay";
import { showRegionNames } from "../../map/regionLabels";
import { downloadExport } from "../../state/exports";
import { type OptionField, type OptionTexts, parseOptions } from "../../state/optionValues";
import { sendJobRequest } from "../../state/polling";
import {
  getViewId,
  hasAudio,
  isJobRunning,
  projectState,
  serverConfig,
  view,
} from "../../state/project";
import { Checkbox } from "../common/inputs";
import { Section } from "../common/Section";
import { BuildForm } from "./BuildForm";
import { GROUPS_FIELD, LayersSection } from "./LayersSection";
import { MapQuality } from "./MapQuality";
import { MoreOptions } from "./MoreOptions";

const EVALUATION_FIELDS: OptionField<keyof EvaluateRequest>[] = [
  GROUPS_FIELD,
  { name: "features", label: "Also with", type: "string_list", metavar: "dupont, sturm" },
  { name: "supervised", label: "Supervised too", type: "boolean", default: false },
  { name: "parametric", label: "Unseen items", type: "boolean", default: false },
];
const MAP_EXPORT_FORMATS = [
  { suffix: ".html", label: "Page" },
  { suffix: ".png", label: "Picture" },
  { suffix: ".csv", label: "Table" },
  { suffix: ".npz", label: "Arrays" },
];

export function MapsPanel() {
  const project = projectState.value;
  const viewData = view.value;
  if (!project || !viewData) return null;
  const buildOptions = serverConfig.value?.build_options;
  return (
    <>
      <Section title="This map">
        <Checkbox label="Name the regions" checked={showRegionNames} />
        <Checkbox label="Draw lines to true neighbours" checked={showNeighborLines} />
        <MapQuality key={viewData.id} />
        <EvaluationForm hasReport={project.has_report} />
      </Section>
      {buildOptions && <BuildForm key={viewData.map} options={buildOptions} view={viewData} />}
      <LayersSection layers={project.layers} view={viewData} />
      <ShareSection />
    </>
  );
}

function EvaluationForm({ hasReport }: { hasReport: boolean }) {
  const optionTexts = useSignal<OptionTexts>({});
  const startEvaluation = () => {
    const request = parseOptions<EvaluateRequest>(EVALUATION_FIELDS, optionTexts.value);
    const features = request.features?.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
    return api.startEvaluation(getViewId(), { ...request, features });
  };
  return (
    <>
      <div class="row">
        <button
          type="button"
          disabled={isJobRunning.value}
          onClick={() => sendJobRequest(startEvaluation)}
        >
          Compare methods
        </button>
        {hasReport && (
          <a class="button" href={api.getReportUrl()} target="_blank" rel="noreferrer">
            Open the report
          </a>
        )}
      </div>
      <MoreOptions fields={EVALUATION_FIELDS} texts={optionTexts} />
    </>
  );
}

function ShareSection() {
  return (
    <Section title="Share">
      <div class="row">
        {hasAudio() && (
          <button type="button" onClick={() => downloadExport({ suffix: ".html" })}>
            Page with audio
          </button>
        )}
        {MAP_EXPORT_FORMATS.map(({ suffix, label }) => (
          <button
            type="button"
            key={suffix}
            title={suffix}
            onClick={() => downloadExport({ suffix, audio: false })}
          >
            {label}
          </button>
        ))}
      </div>
    </Section>
  );
}
