"""Labels and predictions."""

from http import HTTPStatus

from sonomap.server.dependencies import (
    UPLOAD_OPENAPI,
    VIEW_PATH,
    CurrentSession,
    Explorer,
    Upload,
    check_rows,
    create_router,
)
from sonomap.server.responses import PackedResponse
from sonomap.server.schemas.labels import (
    LabelColumns,
    LabelImport,
    LabelRequest,
    Propagation,
    Suspect,
    UndoResult,
)

router = create_router()

_MAX_SUSPECTS = 20


@router.get(VIEW_PATH + "/labels", response_model=LabelColumns, response_class=PackedResponse)
def get_labels(explorer: Explorer) -> PackedResponse:
    return PackedResponse(LabelColumns(columns=explorer.build_label_data()))


@router.post(VIEW_PATH + "/labels", status_code=HTTPStatus.NO_CONTENT)
def set_labels(explorer: Explorer, body: LabelRequest) -> None:
    check_rows(explorer, body.rows)
    explorer.set_labels(dict.fromkeys(body.rows, body.label))


@router.post(VIEW_PATH + "/import-labels", openapi_extra=UPLOAD_OPENAPI)
def import_labels(explorer: Explorer, path: Upload) -> LabelImport:
    return LabelImport.model_validate(explorer.import_labels(path))


@router.post("/api/undo")
def undo_labels(session: CurrentSession) -> UndoResult:
    return UndoResult(label_count=session.project.undo())


@router.post(VIEW_PATH + "/propagate")
def propagate_labels(explorer: Explorer) -> Propagation:
    result = explorer.propagate_labels()
    return Propagation(
        labeled_count=result.labelled,
        predicted_count=result.predicted,
        blank_count=result.blank,
        checked_count=result.checked,
        accuracy=result.accuracy,
        label_next=list(map(explorer.find_row, result.label_next)),
        suspects=[
            Suspect(row=explorer.find_row(suspect.item), looks_like=suspect.looks_like)
            for suspect in result.suspects[:_MAX_SUSPECTS]
        ],
    )
