"""The routes that start, follow and stop a run, and download its rows."""

from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel

from aggregator.files import file_stem
from aggregator.pages.templating import translate
from aggregator.web.builder.bodies import checked_name, read_body
from aggregator.web.builder.runs import ResultsExist, Run, Runs, State
from aggregator.web.rendering import as_json, language_of, translated
from aggregator.web.storage import OUTPUT

_RUNS = web.AppKey("runs", Runs)
_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.level_page",
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl; charset=utf-8",
}
SENTENCES: dict[State, str] = {
    "running": "Running: {rows} from {pages} so far.",
    "stopping": "Stopping: {rows} from {pages} so far.",
    "finished": "Finished: {rows} from {pages}.",
    "limited": "Stopped at “Most pages to read”, after {rows} from {pages}. There may be more.",
    "empty": "The run found no rows, so no results were replaced.",
    "flawed": "Finished with gaps: {rows} from {pages}, but some of it could not be read.",
    "partial": "Failed partway, after {rows} from {pages}. These are not all the rows.",
    "stopped": "Stopped after {rows} from {pages}. These are not all the rows.",
    "failed": "The run failed, and no results were replaced.",
}
_routes = web.RouteTableDef()


class _RunRequest(BaseModel):
    name: str
    plan: str
    draft: str = ""
    replace: bool = False


def add_runs(app: web.Application, settings: list[str]) -> None:
    app[_RUNS] = Runs(app[OUTPUT], settings)
    app.on_shutdown.append(app[_RUNS].close)
    app.add_routes(_routes)


@_routes.post("/api/builder/run")
async def start(request: web.Request) -> web.Response:
    body = await read_body(request, _RunRequest)
    name = checked_name(body.name)
    try:
        await request.app[_RUNS].start(name, body.plan, body.draft, replace=body.replace)
    except ResultsExist as error:
        return as_json({"kind": error.kind, "error": translated(request, error.args[0])}, 409)
    return _latest_as_json(request)


@_routes.get("/api/builder/run")
async def latest(request: web.Request) -> web.Response:
    return _latest_as_json(request)


@_routes.post("/api/builder/stop")
async def stop(request: web.Request) -> web.Response:
    if run := request.app[_RUNS].latest:
        await run.stop()
    return _latest_as_json(request)


@_routes.get("/builder/results/{key}/{extension:xlsx|csv|jsonl}")
async def download(request: web.Request) -> web.FileResponse:
    run, extension = request.app[_RUNS].latest, request.match_info["extension"]
    if not (run and run.key == request.match_info["key"] and run.has_rows):
        raise web.HTTPNotFound
    label = "" if run.status().is_published else ".partial"
    name = quote(f"{file_stem(run.name)}{label}.{extension}", safe="")
    headers = {
        "Content-Type": _TYPES[extension],
        "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
    }
    return web.FileResponse(await run.download(extension), headers=headers)


def _latest_as_json(request: web.Request) -> web.Response:
    run = request.app[_RUNS].latest
    return as_json(_described(run, language_of(request)) if run else {"state": None})


def _described(run: Run, language: str) -> dict[str, object]:
    status = run.status()
    sentence = translate(language, SENTENCES[run.state]).format(
        rows=translate(language, "{n} row|{n} rows", status.rows),
        pages=translate(language, "{n} page|{n} pages", status.pages),
    )
    extensions = _TYPES if run.has_rows else ()
    return {
        "name": run.name,
        "state": run.state,
        "rows": status.rows,
        "pages": status.pages,
        "sentence": sentence,
        "printed": run.printed(),
        "downloads": {one: f"/builder/results/{run.key}/{one}" for one in extensions},
    }
