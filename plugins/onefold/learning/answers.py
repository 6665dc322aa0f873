"""The verdicts that may be trained on, with what the label-free model sees in their pairs."""

from onefold.config import Config
from onefold.errors import OnefoldError
from onefold.warehouse.database import Database
from onefold.warehouse.models import Version
from onefold.warehouse.pairs import PairReader
from onefold_ml.assessment import Assessment
from onefold_ml.model import SAME
from onefold_ml.rivals import Rivals, is_local
from onefold_ml.training import FOLDS, LEAST_ANSWERS, LEAST_OF_EACH, Answers

JUDGED = """
    select left_record, right_record, label_id, verdict = 'same' as is_same
    from {results}.scores join {results}.labels using (label_id)
    where purpose = 'training' and decided_by = 'verdict' and verdict <> 'unsure'
"""
WITH_RIVALS = f"""(
    select * from {{work}}.candidate_pairs where left_record in (select left_record from ({JUDGED}) as judged)
)"""


def read_answers(database: Database, config: Config, version: Version) -> Answers:
    reader = PairReader(database, config, version.sampled)
    if is_local(config.rivalry):
        pairs = database.frame(WITH_RIVALS).sort("left_record", "right_record")
        findings = reader.findings(pairs)
    else:
        pairs, findings = reader.contenders(
            reader.parts(database.compose("{work}.candidate_pairs")), version.model
        )
    judged = pairs.join(
        database.frame(JUDGED), ["left_record", "right_record"], "left", maintain_order="left"
    )
    rows = judged["label_id"].is_not_null().to_numpy()
    judged = judged.filter(rows)
    same = int(judged["is_same"].sum())
    if judged.height < LEAST_ANSWERS or min(same, judged.height - same) < LEAST_OF_EACH:
        raise OnefoldError(
            f"Training needs {LEAST_ANSWERS} verdicts, with {LEAST_OF_EACH} of each kind. Apart from the "
            f"audit's, there are {same} 'same' and {judged.height - same} 'different'. Nothing was changed. "
            "Give more with `onefold review`."
        )
    assessment = Assessment(version.model, findings, Rivals.of(pairs, config.rivalry))
    label_id, is_same, left, right = (
        judged[name].to_numpy() for name in ("label_id", "is_same", "left_record", "right_record")
    )
    answers = Answers(
        label_id, is_same, left, right, assessment.belief[SAME][rows], assessment.features(rows)
    )
    if len(set(answers.groups())) < FOLDS:
        raise OnefoldError(
            "The verdicts all concern the same few records, so none can be held out. Nothing was changed. "
            "Give more with `onefold review`."
        )
    return answers
