"""Models measured on the same held-out answers, under the same names, for MLflow's compare view."""

from onefold.config import Config
from onefold.config.layout import digest, fields_of
from onefold.tracking.chart import curves_chart, importances_chart
from onefold.tracking.registry import log_run
from onefold_ml.entry import Entry


def log_entry(config: Config, entry: Entry) -> str:
    """Returns the id of its run."""
    answers, forest = entry.answers, entry.model.forest
    # Runs can be compared only if this digest is the same.
    parameters: dict[str, object] = {
        "answers": len(answers.is_same),
        "answer set": digest(str(sorted(answers.label_id))),
    }
    if forest:
        parameters |= dict(forest.settings) | {"reach": "{:.6g} to {:.6g}".format(*forest.reach)}
    charts = {
        "curves": curves_chart(answers.is_same, entry.scores),
        "importances": importances_chart(_in_users_words(config, entry.importances())),
    }
    return log_run(
        config, entry.name, entry.model, parameters, entry.metrics(config.thresholds.match), charts
    )


def _in_users_words(config: Config, by_feature: dict[str, float]) -> dict[str, float]:
    names = {field.slot: field.name for field in fields_of(config)}
    split = ((feature.partition(": "), value) for feature, value in by_feature.items())
    return {names.get(slot, slot) + colon + rest: value for (slot, colon, rest), value in split}
