import { useSignal } from "@preact/signals";
import * as api from "../../api/endpoints";
import type { LayersRequest, ProjectState, ViewData } from "../../api/types";
import { formatPercent } from "../../format";
import { type OptionField, type OptionTexts, parseOptions } from "../../state/optionValues";
import { selectMap, sendJobRequest } from "../../state/polling";
import { isJobRunning } from "../../state/project";
import { Section } from "../common/Section";
import { MoreOptions } from "./MoreOptions";

export const GROUPS_FIELD: OptionField<"groups"> = {
  name: "groups",
  label: "Hold out by",
  type: "string",
  metavar: "a column",
};
const LAYERS_FIELDS: OptionField<keyof LayersRequest>[] = [
  { name: "depth", label: "Hidden layers", type: "integer", default: 2 },
  GROUPS_FIELD,
];

export function LayersSection({
  layers,
  view,
}: {
  layers: ProjectState["layers"];
  view: ViewData;
}) {
  const optionTexts = useSignal<OptionTexts>({});
  const layerIndex = layers.findIndex(({ layer }) => layer === view.map);
  const mapError = layers[layerIndex]?.map_error ?? null;
  const startTraining = () =>
    api.startLayers(view.id, parseOptions(LAYERS_FIELDS, optionTexts.value));
  return (
    <Section title="Inside a network">
      {layers.length > 0 && (
        <label class="field">
          <span>{layerIndex < 0 ? "Layer" : view.map}</span>
          <input
            type="range"
            aria-label="Layer"
            max={layers.length - 1}
            value={Math.max(0, layerIndex)}
            onInput={(event) => selectMap(layers[event.currentTarget.valueAsNumber].layer)}
          />
        </label>
      )}
      {mapError !== null && (
        <p class="hint">
          5-NN error on held-out items: {formatPercent(mapError)}. Colour by “part” to see which
          those are.
        </p>
      )}
      <button
        type="button"
        disabled={isJobRunning.value}
        onClick={() => sendJobRequest(startTraining)}
      >
        {layers.length ? "Train again" : "Train a network and map its layers"}
      </button>
      <MoreOptions fields={LAYERS_FIELDS} texts={optionTexts} />
    </Section>
  );
}
