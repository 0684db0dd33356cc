import * as api from "../../api/endpoints";
import { isServerUnreachable } from "../../api/http";
import type { Job } from "../../api/types";
import { formatClockTime, formatInteger } from "../../format";
import { sendJobRequest } from "../../state/polling";
import { projectState } from "../../state/project";

export function JobStatus() {
  if (isServerUnreachable.value) {
    return (
      <p class="card notification error" role="alert">
        sonomap is not running, so nothing can be played or saved. Start it again, and open the URL
        that it prints.
      </p>
    );
  }
  const project = projectState.value;
  if (project?.job?.running) return <JobProgress job={project.job} />;
  if (!project?.unfinished) return null;
  return (
    <button type="button" class="pill" onClick={() => sendJobRequest(api.startBuild)}>
      This map is not finished. Finish it
    </button>
  );
}

function JobProgress({ job: { stage, cancelled } }: { job: Job }) {
  const name = stage?.name ?? "Working";
  // Without a value, the bar is indeterminate.
  const barAttributes = stage?.total ? { max: stage.total, value: stage.done } : {};
  return (
    <div class="card job">
      <strong>{name}</strong>
      <progress aria-label={name} {...barAttributes} />
      <small>{formatStageProgress(stage)}</small>
      <button type="button" disabled={cancelled} onClick={() => sendJobRequest(api.cancelJob)}>
        Cancel
      </button>
    </div>
  );
}

function formatStageProgress(stage: Job["stage"]): string {
  if (!stage?.total) return "";
  const { done, total, unit, seconds } = stage;
  const progress = `${formatInteger(done)} of ${formatInteger(total)} ${unit}`;
  if (!done) return progress;
  const remainingSeconds = (seconds * (total - done)) / done;
  return `${progress} · ${formatClockTime(remainingSeconds)} left`;
}
