"""One digest of all that decides how files become normalised records. A stock and a model hold under one."""

import hashlib
from importlib.metadata import version

from onefold.config.layout import digest, sources_of
from onefold.config.schema import Config


def reading_of(config: Config) -> str:
    sides = [
        (
            side.name,
            side.source.model_dump(include={"format", "id", "date_order"}),
            sorted(
                (given.label, given.header, given.reading, sorted(given.codes.items()))
                for given in side.inputs
            ),
        )
        for side in sources_of(config)
    ]
    method = config.rivalry, config.stance, config.blocking
    geography = sorted((config.folder / config.geography).glob("*")) if config.geography else []
    official = [hashlib.sha256(path.read_bytes()).hexdigest() for path in geography if path.is_file()]
    return digest(repr((version("onefold"), list(config.fields.items()), sides, official, method)))
