"""`onefold train`."""

import getpass
from pathlib import Path

from onefold.commands.terminal import out, print_table, progress
from onefold.config import read_config
from onefold.learning.train import train as train_and_rescore
from onefold.warehouse.runs import Request

SHOWN = ("log_loss", "errors", "precision", "recall", "roc_auc")


def train(path: Path) -> None:
    config, user = read_config(path), getpass.getuser()
    with progress():
        training = train_and_rescore(Request(config, f"onefold train ({user})", accepted_by=user))
    measured = {entry.name: entry.metrics(config.thresholds.match) for entry in training.entries}
    rows = [(name, *(f"{metrics[shown]:.3g}" for shown in SHOWN)) for name, metrics in measured.items()]
    print_table(("model", *SHOWN), rows, title="On held-out verdicts, which are harder than most pairs")
    out.print(f"\n{training.conclusion}", soft_wrap=True)
    if training.rescored:
        out.print(training.rescored.summary, soft_wrap=True)
