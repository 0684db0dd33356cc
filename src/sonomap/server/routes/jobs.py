"""Starting, watching and cancelling background jobs."""

import logging
import time
from http import HTTPStatus
from typing import Any, Literal

from fastapi.responses import FileResponse

from sonomap.build_options import normalize_options
from sonomap.server.dependencies import VIEW_PATH, CurrentSession, Explorer, create_router
from sonomap.server.errors import ApiError, describe_error
from sonomap.server.job import Job, Stage
from sonomap.server.options import PageWording
from sonomap.server.responses import PackedResponse, describe_file
from sonomap.server.schemas.jobs import (
    BuildRequest,
    EvaluateRequest,
    JobMessage,
    JobPositions,
    JobStage,
    JobState,
    LayersRequest,
)

router = create_router()


@router.post("/api/build", status_code=HTTPStatus.NO_CONTENT)
def start_build(session: CurrentSession, body: BuildRequest) -> None:  # type: ignore[valid-type]
    values: dict[str, Any] = dict(body)
    added_source = values.pop("source")
    run_build = session.project.prepare_update(normalize_options(values), added_source)

    def build() -> str:
        run_build()
        return session.project.status()["map"]

    session.start_job(build)


@router.post(VIEW_PATH + "/layers", status_code=HTTPStatus.NO_CONTENT)
def start_layers(session: CurrentSession, explorer: Explorer, body: LayersRequest) -> None:
    session.start_job(lambda: explorer.map_layers(depth=body.depth, groups=body.groups)[0].layer)


@router.post(VIEW_PATH + "/evaluate", status_code=HTTPStatus.NO_CONTENT)
def start_evaluation(session: CurrentSession, explorer: Explorer, body: EvaluateRequest) -> None:
    def evaluate() -> None:
        directory = session.temporary_files.create_path()
        explorer.evaluate(directory, temporary=True, **body.model_dump())
        session.report_path = directory / "report.html"

    session.start_job(evaluate)


@router.get("/report.html", response_class=FileResponse, responses=describe_file("text/html"))
def get_report(session: CurrentSession) -> FileResponse:
    if session.report_path is None:
        raise ApiError("not_found", "No report has been made yet.")
    return FileResponse(session.report_path, media_type="text/html")


@router.get("/api/job/positions", response_model=JobPositions, response_class=PackedResponse)
def get_job_positions(session: CurrentSession) -> PackedResponse:
    """Return the current positions of a layout that is in progress."""
    get_positions = session.job.get_positions if session.job else None
    return PackedResponse(JobPositions(xy=get_positions() if get_positions else None))


@router.post("/api/job/cancel", status_code=HTTPStatus.NO_CONTENT)
def cancel_job(session: CurrentSession) -> None:
    if session.job:
        session.job.cancel()


def describe_job(job: Job) -> JobState:
    # Read first, so that a job which is reported as ended has its result and its messages.
    is_running = job.is_running
    stage = job.get_current_stage()
    messages = [
        JobMessage(
            level=_get_level_name(entry.level),
            kind=entry.kind,
            text=entry.message.format(PageWording()),
        )
        for entry in job.get_log()
    ]
    return JobState(
        id=job.start_time,
        running=is_running,
        stage=_describe_stage(stage) if stage else None,
        has_positions=job.get_positions is not None,
        messages=messages,
        cancelled=job.is_cancelled,
        error=describe_error(job.error) if job.error else None,
        result=job.result,
    )


def _describe_stage(stage: Stage) -> JobStage:
    seconds = time.monotonic() - stage.start_time
    return JobStage(
        name=stage.name, total=stage.total, unit=stage.unit, done=stage.done, seconds=seconds
    )


def _get_level_name(level: int) -> Literal["info", "warning", "error"]:
    if level >= logging.ERROR:
        return "error"
    return "warning" if level >= logging.WARNING else "info"
