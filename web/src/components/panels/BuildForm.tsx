/** The form that builds another map. Its fields come from the server's option descriptions. */
import { type Signal, useSignal } from "@preact/signals";
import * as api from "../../api/endpoints";
import type { BuildRequest, OptionDescription, ViewData } from "../../api/types";
import { type OptionField, type OptionTexts, parseOptions } from "../../state/optionValues";
import { sendJobRequest } from "../../state/polling";
import { isJobRunning } from "../../state/project";
import { Checkbox, Select } from "../common/inputs";
import { Section } from "../common/Section";
import { MoreOptions, UNCHANGED_OPTION } from "./MoreOptions";

/** These have controls of their own. Every other option is listed under "More options". */
const PRIMARY_OPTIONS: string[] = [
  "method",
  "features",
  "slice",
  "weights",
  "supervised",
  "relayout",
] satisfies (keyof BuildRequest)[];
const SOURCE_FIELD: OptionField<keyof BuildRequest> = {
  name: "source",
  label: "Add a folder",
  type: "string",
  metavar: "its full path",
};
/** Any other method is shown in upper case. */
const METHOD_LABELS: Record<string, string> = {
  tsne: "t-SNE",
  isomap: "Isomap",
  parametric: "parametric t-SNE",
};
const SLICE_PRESETS = [
  UNCHANGED_OPTION,
  { value: "none", label: "whole files" },
  { value: "onsets", label: "at onsets" },
  { value: "1", label: "every second" },
  { value: "5", label: "every 5 s" },
  { value: "30", label: "every 30 s" },
];
const MAX_WEIGHT = 3;

export function BuildForm({ options, view }: { options: OptionDescription[]; view: ViewData }) {
  const method = useSignal(view.method);
  const features = useSignal(view.features);
  const slice = useSignal("");
  const weights = useSignal(view.weights);
  const isSupervised = useSignal(view.supervised);
  const optionTexts = useSignal<OptionTexts>({});

  const optionsByName = Object.fromEntries(
    options.map((option) => [option.name, option]),
  ) as Record<keyof BuildRequest, OptionDescription>;
  const secondaryFields = selectSecondaryFields(options, view.features !== null);
  const canSupervise = optionsByName.supervised.methods.includes(method.value);
  // The weights name the groups of the displayed map's feature set.
  const canWeight = features.value === view.features;

  const startBuild = (relayout: boolean) => {
    const request: BuildRequest = {
      method: method.value,
      features: features.value,
      slice: parseSlice(slice.value),
      weights: canWeight ? weights.value : null,
      supervised: canSupervise && isSupervised.value,
      relayout,
      ...parseOptions<BuildRequest>(secondaryFields, optionTexts.value),
    };
    return sendJobRequest(() => api.startBuild(request));
  };

  return (
    <Section title="Another map">
      <Select
        label={optionsByName.method.label}
        value={method.value}
        options={optionsByName.method.choices.map(labelMethod)}
        onChange={(name) => (method.value = name)}
      />
      {features.value && (
        <>
          <Select
            label={optionsByName.features.label}
            value={features.value}
            options={[...new Set([...optionsByName.features.choices, features.value])]}
            onChange={(name) => (features.value = name)}
          />
          <Select
            label={optionsByName.slice.label}
            value={slice.value}
            options={SLICE_PRESETS}
            onChange={(value) => (slice.value = value)}
          />
        </>
      )}
      {canWeight && <WeightSliders weights={weights} />}
      {canSupervise && (
        <Checkbox
          label={optionsByName.supervised.label}
          title={optionsByName.supervised.help}
          checked={isSupervised}
        />
      )}
      <MoreOptions fields={secondaryFields} texts={optionTexts} />
      <div class="row">
        <button
          type="button"
          class="primary"
          disabled={isJobRunning.value}
          onClick={() => startBuild(false)}
        >
          Make the map
        </button>
        <button
          type="button"
          disabled={isJobRunning.value}
          title="The old map is kept"
          onClick={() => startBuild(true)}
        >
          Lay out afresh
        </button>
        <button
          type="button"
          disabled={isJobRunning.value}
          title="Look for new and changed files"
          onClick={() => sendJobRequest(api.startBuild)}
        >
          Rescan
        </button>
      </div>
    </Section>
  );
}

function selectSecondaryFields(options: OptionDescription[], isAudio: boolean): OptionField[] {
  const excludedScope = isAudio ? "table" : "audio";
  const fields = options.filter(
    ({ name, scope }) => scope !== excludedScope && !PRIMARY_OPTIONS.includes(name),
  );
  return isAudio ? [SOURCE_FIELD, ...fields] : fields;
}

function labelMethod(name: string) {
  return { value: name, label: METHOD_LABELS[name] ?? name.toUpperCase() };
}

/** Return a length in seconds, a keyword, or null to keep the current slicing. */
function parseSlice(preset: string): BuildRequest["slice"] {
  if (!preset) return null;
  const seconds = Number(preset);
  return Number.isNaN(seconds) ? preset : seconds;
}

function WeightSliders({ weights }: { weights: Signal<ViewData["weights"]> }) {
  return Object.entries(weights.value).map(([group, weight]) => (
    <label class="field" key={group}>
      <span>
        {group} <small>×{weight}</small>
      </span>
      <input
        type="range"
        max={MAX_WEIGHT}
        step={0.25}
        value={weight}
        onInput={(event) =>
          (weights.value = { ...weights.value, [group]: event.currentTarget.valueAsNumber })
        }
      />
    </label>
  ));
}
