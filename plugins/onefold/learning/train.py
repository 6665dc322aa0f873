"""Train a few forests, set them against the champion, and score again if one is better."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial

from onefold import aside
from onefold.config import Config
from onefold.config.digest import reading_of
from onefold.config.layout import digest
from onefold.errors import OnefoldError
from onefold.learning.answers import read_answers
from onefold.learning.rules import learn_blocking
from onefold.pipeline import run_stages
from onefold.summary import Outcome
from onefold.warehouse import models, stock
from onefold.warehouse.database import Database, connect, require_results, server_address
from onefold.warehouse.runs import Request, as_last_run, last_published, take_turn
from onefold_ml.entry import Entry
from onefold_ml.model import Model
from onefold_ml.training import CANDIDATES, Answers, grow, held_out

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    entries: list[Entry]
    conclusion: str
    rescored: Outcome | None = None


def train(request: Request) -> Training:
    with server_address():  # or a private server would stop between the steps
        learn_blocking(request)
        return _train_forests(request)


def _train_forests(request: Request) -> Training:
    config = request.config
    with connect(config.name) as database:
        require_results(database)
        take_turn(database, request.started_by)
        if not (in_stock := stock.usable(database, reading_of(config))):
            raise OnefoldError(
                "The work tables are not those of this configuration's results. Do `onefold run` first."
            )
        champion = models.versions(database)[in_stock.model_version]
        answers = read_answers(database, config, champion)
        log.info("training on %s verdicts", len(answers.is_same))
        doubtful = config.thresholds.review, config.thresholds.match
        entries, runs = _logged(config, _entries(answers, champion.model, doubtful))
        holder = next(entry for entry in entries if entry.model is champion.model)
        # The best of those that are clearly better than the champion, or failing that the best of all.
        ranked = sorted(entries, key=lambda entry: (not entry.beats(holder), entry.loss))
        forest = next(entry for entry in ranked if entry.name.startswith("forest"))
        # Kept even if it is no better, so that a person can still choose it.
        kept = _keep(database, request, champion, forest.model, runs[forest.name])
        month, config = last_published(database).month, as_last_run(database, config)

    best = ranked[0]
    version = kept if best is forest else champion.base
    if not best.beats(holder):
        return Training(
            entries,
            f"No model is clearly better on these {len(answers.is_same)} verdicts, so version "
            f"{champion.version} stays the champion. The best forest is version {kept}.",
        )
    rescored = run_stages(replace(request, config=config, month=month, model=version))
    return Training(entries, f"Version {version} ({best.name}) is better, and is now the champion.", rescored)


def _entries(answers: Answers, champion: Model, doubtful: tuple[float, float]) -> Iterator[Entry]:
    """The label-free model comes first."""
    label_free = champion.model_copy(update={"forest": None}) if champion.forest else champion
    yield Entry("label-free", label_free, answers, answers.label_free)
    if earlier := champion.forest:
        # It has seen some of these answers, so it is grown again without those that are held out.
        scores = held_out(answers, earlier.settings, doubtful, answers.label_id <= earlier.last_label)
        yield Entry("champion", champion, answers, scores)
    for settings in CANDIDATES:
        model = label_free.model_copy(update={"forest": grow(answers, settings, doubtful)})
        name = f"forest, leaf {settings.leaf}, share {settings.share:.0%}"
        yield Entry(name, model, answers, held_out(answers, settings, doubtful))


def _logged(config: Config, coming: Iterator[Entry]) -> tuple[list[Entry], dict[str, str]]:
    """With each one's run in MLflow, by name. One is logged while the next grows."""
    log_entry = partial(copy_context().run, aside.call, "onefold.tracking.contest:log_entry", config)
    with ThreadPoolExecutor(1) as pool:
        logged = [(entry, pool.submit(log_entry, entry)) for entry in coming]
    return [entry for entry, _ in logged], {entry.name: run.result() for entry, run in logged}


def _keep(database: Database, request: Request, champion: models.Version, model: Model, run_id: str) -> int:
    stored, text = models.versions(database), model.model_dump_json()
    fingerprint = digest(stored[champion.base].fingerprint + text)
    if same := [version.version for version in stored.values() if version.fingerprint == fingerprint]:
        return same[0]
    number: int = aside.call(
        "onefold.tracking.registry:register_run", request.config, run_id, fingerprint, "forest"
    )
    number = max(number, max(stored) + 1)
    models.keep(
        database, replace(champion, version=number, status="unused", fingerprint=fingerprint, parameters=text)
    )
    return number
